package dev.rostrum.cli;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import org.jline.utils.Signals;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Installs a handler for SIGHUP, also under {@code nohup}.
 *
 * <p>HotSpot installs no handler while the signal's disposition is {@code SIG_IGN}, which {@code
 * nohup} sets. Resetting the disposition in the launcher would let a hangup kill the JVM while it
 * starts, so this class changes it through the C library, just before it registers the handler.
 */
final class HangupSignal {
  private static final Logger LOG = LoggerFactory.getLogger(HangupSignal.class);
  private static final int SIGHUP = 1;

  private HangupSignal() {}

  static void registerHandler(Runnable handler) {
    if (tryRegisterHandler(handler)) {
      return;
    }
    try {
      // getpid is a harmless interim handler. With SIG_DFL a signal would end the process.
      NativeLibrary libc = NativeLibrary.getInstance(Platform.C_LIBRARY_NAME);
      libc.getFunction("signal").invokePointer(new Object[] {SIGHUP, libc.getFunction("getpid")});
    } catch (LinkageError e) {
      LOG.warn("cannot change the disposition of SIGHUP: {}", e.toString());
    }
    if (!tryRegisterHandler(handler)) {
      LOG.warn("cannot handle SIGHUP: new tokens and certificates need a restart");
    }
  }

  /** JLine returns the previous handler, or null if the JVM rejects the call, as with -Xrs. */
  private static boolean tryRegisterHandler(Runnable handler) {
    Object previous = Signals.register("HUP", handler);
    return previous != null && !previous.toString().equals("SIG_IGN");
  }
}
