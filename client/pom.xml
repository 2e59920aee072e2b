<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.rostrum</groupId>
    <artifactId>rostrum</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>rostrum-client</artifactId>
  <description>The Java client for game servers</description>

  <dependencies>
    <dependency>
      <groupId>dev.rostrum</groupId>
      <artifactId>rostrum-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- What users install. The launcher's own build leaves it out. -->
      <id>release</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
