package dev.strum.benchmarks.micro;

import dev.strum.columns.plugin.FunctionJars;
import dev.strum.function.AggregateFunction;
import dev.strum.function.ScalarFunction;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** Functions as a user would write them, which are installed from a jar as theirs are. */
public final class JavaFunctions {
  /** Makes {@code fahrenheit} and {@code weighted_mean} known to the statements that follow. */
  static final String DECLARATIONS =
      "CREATE FUNCTION fahrenheit AS '%s'; CREATE FUNCTION weighted_mean AS '%s';"
          .formatted(Fahrenheit.class.getName(), WeightedMean.class.getName());

  static {
    try {
      Path folder = Files.createTempDirectory("functions");
      Path jar = folder.resolve("benchmarks.jar");
      folder.toFile().deleteOnExit();
      jar.toFile().deleteOnExit();
      try (JarOutputStream entries = new JarOutputStream(Files.newOutputStream(jar))) {
        for (Class<?> type : List.of(Fahrenheit.class, WeightedMean.class)) {
          String name = type.getName().replace('.', '/') + ".class";
          entries.putNextEntry(new JarEntry(name));
          try (InputStream bytes = type.getResourceAsStream("/" + name)) {
            bytes.transferTo(entries);
          }
        }
      }
      FunctionJars.install(folder);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private JavaFunctions() {}

  /** A scalar function. */
  public static final class Fahrenheit implements ScalarFunction {
    public double eval(double celsius) {
      return celsius * 1.8 + 32;
    }
  }

  /** An aggregate. */
  public static final class WeightedMean implements AggregateFunction<WeightedMean> {
    private double sum;
    private double weights;

    public void accumulate(double value, double weight) {
      sum += value * weight;
      weights += weight;
    }

    public double getValue() {
      return sum / weights;
    }

    @Override
    public void merge(WeightedMean other) {
      sum += other.sum;
      weights += other.weights;
    }

    @Override
    public void write(DataOutput state) throws IOException {
      state.writeDouble(sum);
      state.writeDouble(weights);
    }

    @Override
    public void read(DataInput state) throws IOException {
      sum = state.readDouble();
      weights = state.readDouble();
    }
  }
}
