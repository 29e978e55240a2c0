package dev.strum.log.store;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A store's format version, which covers its keys and labels. It is the name of an empty file, so
 * that it cannot be half written, and can be checked without the database.
 */
final class StoreFormat {
  private static final String PREFIX = "format-";
  private static final String CURRENT = PREFIX + 1;

  private StoreFormat() {}

  /** Marks a folder as being in today's format, unless it is in another. */
  static void claim(Path folder) throws IOException {
    try (var marks = Files.newDirectoryStream(folder, PREFIX + "*")) {
      for (Path mark : marks) {
        if (!mark.endsWith(CURRENT)) {
          throw new IOException(
              "the logs in %s were written by a newer Strum, in %s; upgrade this node"
                  .formatted(folder, mark.getFileName()));
        }
      }
    }
    Files.write(folder.resolve(CURRENT), new byte[0]);
  }
}
