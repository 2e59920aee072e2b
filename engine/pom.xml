<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.rostrum</groupId>
    <artifactId>rostrum</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>rostrum-engine</artifactId>
  <description>The ranking state machine: no files, sockets or clock</description>

  <properties>
    <tests.compiler>-XX:TieredStopAtLevel=4</tests.compiler>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.rostrum</groupId>
      <artifactId>rostrum-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.dynatrace.hash4j</groupId>
      <artifactId>hash4j</artifactId>
      <version>0.31.0</version>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- The model and the request generator also test the log and the server. -->
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
