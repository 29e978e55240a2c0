package dev.strum.engine.operator;

import dev.strum.columns.Batch;
import dev.strum.engine.state.Block;
import java.util.Iterator;

/**
 * A stateful operator's logic, written as if one block held all the keys. The methods are those of
 * {@link Operator}, except that {@link KeyedOperator} sets the output's watermarks.
 */
public interface WorkingBlock extends Block {
  Iterator<Batch> process(int input, Batch batch);

  /**
   * As {@link #process}, for rows that were {@linkplain dev.strum.engine.state.Waiting#admitted
   * admitted} already. Their output was given before, and need not be made again.
   */
  default Iterator<Batch> replay(int input, Batch batch) {
    return process(input, batch);
  }

  Iterator<Batch> advance(long watermark);

  /**
   * Gives the changes that it has gathered. Until then they are state, and are exported. It must
   * also give them when it advances to the end.
   */
  default Iterator<Batch> giveChanges() {
    return Outputs.none();
  }
}
