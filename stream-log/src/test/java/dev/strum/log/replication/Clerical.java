package dev.strum.log.replication;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.base.Splitter;
import com.google.protobuf.ByteString;
import dev.strum.log.Primary;
import dev.strum.log.Steward;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** A steward that does as it is told, in words, and tells a ledger all that it is sure of. */
final class Clerical implements Steward {
  private final Primary primary;
  private final Ledger ledger;

  Clerical(Primary primary, Ledger ledger) {
    this.primary = primary;
    this.ledger = ledger;
    ledger.termBegan(primary);
  }

  @Override
  public CompletableFuture<ByteString> answer(ByteString request) {
    List<String> words = Splitter.on(' ').limit(2).splitToList(request.toStringUtf8());
    CompletableFuture<?> answer =
        switch (words.get(0)) {
          case "append" -> append(words.get(1));
          case "end" -> confirmedEnd();
          case "read" -> read(Long.parseLong(words.get(1)));
          case "poll" -> poll(Long.parseLong(words.get(1)));
          case "trim" -> trim(Long.parseLong(words.get(1)));
          case "full" -> completedFuture(primary.isFull());
          default -> throw new IllegalArgumentException("no such request");
        };
    return answer.thenApply(value -> ByteString.copyFromUtf8(value.toString()));
  }

  private CompletableFuture<Long> append(String text) {
    long offset = primary.append(ByteString.copyFromUtf8(text));
    return primary
        .awaitDurable(offset + 1)
        .thenApply(
            durable -> {
              ledger.acknowledged(primary.log(), offset, text);
              return offset;
            });
  }

  private CompletableFuture<Long> confirmedEnd() {
    long least = ledger.end(primary.log());
    long end = primary.end();
    return primary
        .confirm()
        .thenApply(
            confirmed -> {
              ledger.check(end >= least, "%s confirmed %s after %s", primary.log(), end, least);
              return end;
            });
  }

  private CompletableFuture<String> read(long wanted) {
    long from = Math.min(Math.max(wanted, primary.start()), primary.durableEnd());
    return primary
        .read(from, 1 << 20)
        .thenApply(
            records -> {
              for (int index = 0; index < records.size(); index++) {
                ledger.durable(primary.log(), from + index, records.get(index).toStringUtf8());
              }
              return records.stream()
                  .map(ByteString::toStringUtf8)
                  .collect(Collectors.joining(","));
            });
  }

  private CompletableFuture<String> poll(long offset) {
    return primary.awaitDurable(offset + 1).thenCompose(durable -> read(offset));
  }

  private CompletableFuture<Long> trim(long keptRecords) {
    long start = Math.max(0, primary.durableEnd() - keptRecords);
    ledger.trimmed(primary.log(), start);
    primary.trim(start);
    return completedFuture(start);
  }
}
