package dev.strum.engine.state;

import dev.strum.columns.Batch;

/**
 * Where operators keep state.
 *
 * @param blockBytes the size past which a block is cut
 * @param coldStore takes what is past the budget
 */
public record Memory(Budget budget, long blockBytes, ColdStore coldStore) {
  /** Fewer blocks are faster, and to copy one takes about as long as a run's collector pauses. */
  private static final long MAX_BLOCK_BYTES = 128 << 20;

  /** A node's queries share their threads, so none may keep one for long. */
  private static final long MAX_NODE_BLOCK_BYTES = 32 << 20;

  /**
   * Small enough that copying or cutting a block holds up no result for long. At half of it, a fast
   * join would lose a twentieth of its rate to dealing rows among blocks.
   */
  private static final long MAX_LASTING_BLOCK_BYTES = 16 << 20;

  /** A thread that reloads a block and cuts it has several blocks' worth outside the budget. */
  private static final int BLOCKS_PER_THREAD = 8;

  /** With this, the unwritten chunks of 128 evicted blocks take a small part of the budget. */
  private static final int CHUNKS_PER_BLOCK = 32;

  private static final long OBJECT_BYTES = 64;
  private static final long NODE_BYTES = 512 << 20;

  /** A budget that this process's cores work in. */
  public static Memory of(long budgetBytes, ColdStore coldStore) {
    return of(new Budget(budgetBytes), coldStore);
  }

  private static Memory ofHeap(long budgetBytes, ColdStore coldStore) {
    return of(new Budget(budgetBytes, Runtime.getRuntime().maxMemory() / 3 * 2), coldStore);
  }

  private static Memory of(Budget budget, ColdStore coldStore) {
    int threads = Math.max(2, Runtime.getRuntime().availableProcessors());
    long blockBytes = Math.min(MAX_BLOCK_BYTES, budget.limitBytes() / BLOCKS_PER_THREAD / threads);
    return new Memory(budget, blockBytes, coldStore);
  }

  /** A quarter of the heap. The rest is for rows under way, copies, and the collector. */
  public static Memory shareOfHeap(ColdStore coldStore) {
    return ofHeap(Runtime.getRuntime().maxMemory() / 4, coldStore);
  }

  /** As {@link #shareOfHeap}, or half of what is left of a large heap once a node has its own. */
  public static Memory shareOfNodeHeap(ColdStore coldStore) {
    long heapBytes = Runtime.getRuntime().maxMemory();
    return ofHeap(Math.max(heapBytes / 4, (heapBytes - NODE_BYTES) / 2), coldStore)
        .withBlocksUpTo(MAX_NODE_BLOCK_BYTES);
  }

  /** For state that is known to be small, or that somebody else answers for. */
  public static Memory unlimited() {
    return of(
        Long.MAX_VALUE,
        bytes -> {
          throw new IllegalStateException("nothing is past a budget with no limit");
        });
  }

  /** The same budget, for a task whose blocks are copied in turn at its checkpoints. */
  public Memory forLastingTask() {
    return withBlocksUpTo(MAX_LASTING_BLOCK_BYTES);
  }

  Memory withBlocksUpTo(long bytes) {
    return new Memory(budget, Math.min(blockBytes, bytes), coldStore);
  }

  /** How much is gathered for one write to the cold store. */
  public long chunkBytes() {
    return blockBytes / CHUNKS_PER_BLOCK;
  }

  /** How many rows of a large key are worked on, or saved, at a time. */
  long pageBytes() {
    return blockBytes / 4;
  }

  /** The heap that a batch takes, of which a small one's objects are much. */
  static long bytesOf(Batch rows) {
    return rows.retainedBytes() + OBJECT_BYTES * (1 + rows.columns().size());
  }
}
