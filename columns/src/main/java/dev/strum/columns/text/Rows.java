package dev.strum.columns.text;

import dev.strum.columns.Batch;
import java.util.List;
import java.util.function.IntFunction;

/** The rows of one {@link Chunk}, and where they stood in the input. */
public final class Rows {
  private final Batch batch;
  private final long[] lines;
  private final IntFunction<String> texts;
  private final long passedOver;
  private final List<String> ignoredNames;

  Rows(
      Batch batch,
      long[] lines,
      IntFunction<String> texts,
      long passedOver,
      List<String> ignoredNames) {
    this.ignoredNames = ignoredNames;
    this.batch = batch;
    this.lines = lines;
    this.texts = texts;
    this.passedOver = passedOver;
  }

  /** All the columns of the format's schema. It may have no rows. */
  public Batch batch() {
    return batch;
  }

  /** The line of the input on which a row starts, counted from 1. */
  public long line(int row) {
    return lines[row];
  }

  /** A row's record, as it came. */
  public String text(int row) {
    return texts.apply(row);
  }

  /**
   * How many titles, unit rows, comments and empty rows were left out. Bad rows are not counted.
   */
  public long passedOver() {
    return passedOver;
  }

  /** Names that the records have and the schema has not. Of very many, only the first. */
  public List<String> ignoredNames() {
    return ignoredNames;
  }
}
