import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import net.openhft.chronicle.hash.VanillaGlobalMutableState;
import net.openhft.chronicle.values.Values;

/**
 * Run by the build. Chronicle Map generates and compiles one class on first use unless it finds it,
 * which would cost each node about a second and the compiler's memory. The arguments are a folder
 * for the source and the one for classes.
 */
final class PrecompileChronicle {
  public static void main(String[] arguments) throws IOException {
    System.setProperty("chronicle.analytics.disable", "true");
    System.setProperty("chronicle.values.dumpCode", "true");
    ByteArrayOutputStream dump = new ByteArrayOutputStream();
    System.setOut(new PrintStream(dump, true, UTF_8));
    String name = Values.nativeClassFor(VanillaGlobalMutableState.class).getSimpleName();
    if (dump.size() > 0) { // or else an earlier build has left the class
      Path source = Files.write(Path.of(arguments[0], name + ".java"), dump.toByteArray());
      String[] options = {"-proc:none", "--release", "17", "-d", arguments[1], source.toString()};
      System.exit(ToolProvider.getSystemJavaCompiler().run(null, null, null, options));
    }
  }
}
