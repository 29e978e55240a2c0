package dev.strum.node.cli;

import java.net.URI;
import java.net.URISyntaxException;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Checks that an option's value is HOST:PORT. */
final class Address implements ITypeConverter<String> {
  static final int MAX_PORT = 65_535;

  @Override
  public String convert(String text) {
    try {
      URI parsed = new URI("http://" + text);
      if (text.equals(parsed.getHost() + ":" + parsed.getPort())
          && parsed.getPort() >= 1
          && parsed.getPort() <= MAX_PORT) {
        return text;
      }
    } catch (URISyntaxException malformed) {
      // Refused below, like any other text that is no address.
    }
    throw new TypeConversionException(
        "'" + Terminal.printable(text) + "' is not HOST:PORT, such as 127.0.0.1:7400");
  }
}
