package dev.strum.proto;

/** Says, in one line for the operator, that something stored is beyond this version of Strum. */
public final class NewerFormatException extends IllegalStateException {
  private NewerFormatException(String message) {
    super(message);
  }

  /** Throws unless a catalog's record is in a format that this version reads. */
  public static void check(Object key, int format, int newestKnown) {
    if (Integer.compareUnsigned(format, newestKnown) > 0) {
      throw new NewerFormatException(
          "%s in the catalog was written by a newer Strum, in format %d: upgrade this node"
              .formatted(key, Integer.toUnsignedLong(format)));
    }
  }
}
