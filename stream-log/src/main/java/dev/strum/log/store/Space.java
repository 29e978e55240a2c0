package dev.strum.log.store;

/**
 * The room that a store has.
 *
 * @param reservedBytes how much of the free room is not for new rows
 */
public record Space(long usedBytes, long freeBytes, long reservedBytes) {
  public boolean isFull() {
    return freeBytes <= reservedBytes;
  }
}
