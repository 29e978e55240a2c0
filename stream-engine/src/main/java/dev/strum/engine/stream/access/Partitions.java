package dev.strum.engine.stream.access;

import dev.strum.engine.plan.Table;
import dev.strum.log.Logs;
import dev.strum.log.NoSuchLogException;
import dev.strum.proto.Messages;
import dev.strum.proto.stream.Answer;
import dev.strum.proto.stream.Description;
import dev.strum.proto.stream.Request;
import dev.strum.ring.Async;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Asks the stewards of partitions, from any thread. A refusal fails the future. A stream exists
 * once it is defined, and each of its logs is made by the first request that needs it.
 */
public final class Partitions {
  public static final Request DESCRIBE = Request.newBuilder().setDescribe(true).build();

  /** Several times what a failover takes. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Logs logs;
  private final Definitions definitions;

  public Partitions(Logs logs, Definitions definitions) {
    this.logs = logs;
    this.definitions = definitions;
  }

  public CompletableFuture<Answer> ask(Partition partition, Request request) {
    return askOnce(partition, request)
        .exceptionallyCompose(
            failure ->
                Async.cause(failure) instanceof NoSuchLogException
                    ? create(partition).thenCompose(made -> ask(partition, request))
                    : CompletableFuture.failedFuture(failure));
  }

  /** Gives an empty answer for a partition that has no log yet, and makes none. */
  public CompletableFuture<Answer> askIfUsed(Partition partition, Request request) {
    return Async.catching(
        askOnce(partition, request), NoSuchLogException.class, Answer.getDefaultInstance());
  }

  public CompletableFuture<Void> tellAll(Table stream, Request request) {
    return askAll(stream, request).thenAccept(answers -> {});
  }

  public CompletableFuture<List<Description>> describe(Table stream) {
    return askAll(stream, DESCRIBE)
        .thenApply(answers -> answers.stream().map(Answer::getDescription).toList());
  }

  public CompletableFuture<Void> drop(Partition partition) {
    return logs.drop(partition.log());
  }

  private CompletableFuture<List<Answer>> askAll(Table stream, Request request) {
    return Async.all(Partition.allOf(stream).stream().map(each -> ask(each, request)).toList());
  }

  private CompletableFuture<Answer> askOnce(Partition partition, Request request) {
    return logs.ask(partition.log(), request.toByteString(), PATIENCE)
        .thenApply(
            bytes -> {
              Answer answer = Messages.parseSharing(Answer.parser(), bytes);
              if (answer.hasRefusal()) {
                throw Refusals.toException(answer.getRefusal());
              }
              return answer;
            });
  }

  /** Looks at the definition afterwards too, since a drop in between would miss the new log. */
  private CompletableFuture<Void> create(Partition partition) {
    return definitions
        .current(partition)
        .thenCompose(
            stream ->
                stream.isEmpty()
                    ? CompletableFuture.completedFuture(stream)
                    : logs.create(partition.log())
                        .thenCompose(made -> definitions.current(partition)))
        .thenCompose(
            stream ->
                stream.isPresent()
                    ? CompletableFuture.<Void>completedFuture(null)
                    : drop(partition)
                        .thenRun(
                            () -> {
                              throw Refusals.toException(Refusals.gone(partition.stream()));
                            }));
  }
}
