package dev.strum.node.cli;

import dev.strum.client.StrumClient;
import dev.strum.columns.UserException;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Checks that an option's value is HOST:PORT. */
final class Address implements ITypeConverter<String> {
  static final int MAX_PORT = 65_535;

  @Override
  public String convert(String text) {
    try {
      StrumClient.checkAddress(text);
      return text;
    } catch (UserException malformed) {
      throw new TypeConversionException(Terminal.printable(String.valueOf(malformed.getMessage())));
    }
  }
}
