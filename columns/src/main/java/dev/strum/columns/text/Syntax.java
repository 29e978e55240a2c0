package dev.strum.columns.text;

import dev.strum.columns.UserException;
import java.util.Locale;

/** The formats that can be both read and written. */
enum Syntax {
  CSV,
  JSON;

  static Syntax named(String format) {
    return switch (format.toLowerCase(Locale.ROOT)) {
      case "csv" -> CSV;
      case "json", "jsonl" -> JSON;
      default ->
          throw new UserException(
              UserException.Category.UNSUPPORTED,
              "format '%s' is not supported; the formats are 'csv' and 'json'".formatted(format));
    };
  }
}
