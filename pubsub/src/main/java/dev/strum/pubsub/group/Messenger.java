package dev.strum.pubsub.group;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.Multimaps;
import com.google.protobuf.ByteString;
import dev.strum.proto.group.Mail;
import dev.strum.proto.group.MailReceipt;
import dev.strum.ring.Async;
import dev.strum.ring.Outcomes;
import dev.strum.ring.Peer;
import dev.strum.ring.site.Site;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * Carries messages to ports, at most once each, and in order. One call at a time goes to a node,
 * with all that has gathered for it.
 */
final class Messenger {
  /** What would pass this is not sent, and so is missed. */
  private static final int MAX_WAITING_BYTES = 8 << 20;

  private static final class Sack {
    final Mail.Builder mail = Mail.newBuilder();

    /** Tells of a seat whether the mail reached it. */
    final CompletableFuture<Predicate<Long>> reached = new CompletableFuture<>();

    int bytes;
  }

  private final Site site;
  private final Seats seats;

  /** A node is here while a call to it is under way. */
  private final Map<Peer, Sack> waiting = new HashMap<>();

  Messenger(Site site, Seats seats) {
    this.site = site;
    this.seats = seats;
    GroupCalls.DELIVER.serve(
        site.calls(), site.host(), (caller, mail) -> completedFuture(deliver(mail)));
  }

  /** Gives those of the recipients whose ports it is not known to have reached. */
  CompletableFuture<List<UUID>> send(
      Optional<UUID> from, List<Member> recipients, ByteString payload) {
    List<CompletableFuture<List<UUID>>> missed = new ArrayList<>();
    Multimaps.index(recipients, Member::node)
        .asMap()
        .forEach(
            (node, members) -> {
              Mail.Letter.Builder letter = Mail.Letter.newBuilder().setPayload(payload);
              from.ifPresent(sender -> letter.setFrom(sender.toString()));
              members.forEach(member -> letter.addSeats(member.seat()));
              missed.add(
                  post(node, letter.build())
                      .thenApply(
                          reached ->
                              members.stream()
                                  .filter(member -> !reached.test(member.seat()))
                                  .map(Member::id)
                                  .toList()));
            });
    return Async.all(missed).thenApply(all -> all.stream().flatMap(List::stream).toList());
  }

  private CompletableFuture<Predicate<Long>> post(Peer node, Mail.Letter letter) {
    boolean isIdle = !waiting.containsKey(node);
    Sack sack = waiting.computeIfAbsent(node, idle -> new Sack());
    if (sack.bytes >= MAX_WAITING_BYTES) {
      return completedFuture(seat -> false);
    }
    sack.mail.addLetters(letter);
    sack.bytes += letter.getSerializedSize();
    if (isIdle) {
      dispatch(node);
    }
    return sack.reached;
  }

  private void dispatch(Peer node) {
    Sack sack = waiting.remove(node);
    if (sack == null || sack.bytes == 0) {
      return;
    }
    waiting.put(node, new Sack());
    Outcomes.on(
        site.host(),
        GroupCalls.DELIVER.call(site.calls(), site.host(), node, sack.mail.build()),
        receipt -> finish(node, sack, Predicate.not(Set.copyOf(receipt.getVacantList())::contains)),
        failure -> finish(node, sack, seat -> false));
  }

  private void finish(Peer node, Sack sack, Predicate<Long> reached) {
    dispatch(node);
    sack.reached.complete(reached);
  }

  private MailReceipt deliver(Mail mail) {
    MailReceipt.Builder receipt = MailReceipt.newBuilder();
    for (Mail.Letter letter : mail.getLettersList()) {
      Optional<UUID> from =
          Optional.of(letter.getFrom()).filter(id -> !id.isEmpty()).map(UUID::fromString);
      Notice message = new Notice.Message(from, letter.getPayload());
      for (long seat : letter.getSeatsList()) {
        if (!seats.tell(seat, message)) {
          receipt.addVacant(seat);
        }
      }
    }
    return receipt.build();
  }
}
