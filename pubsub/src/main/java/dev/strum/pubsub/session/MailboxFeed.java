package dev.strum.pubsub.session;

import com.google.protobuf.ByteString;
import dev.strum.proto.Messages;
import dev.strum.proto.mqtt.DeliveryOptions;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.Mailboxes;
import dev.strum.ring.Async;
import dev.strum.ring.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** The feed of a persistent session: a mailbox, read a page at a time as the queue drains. */
final class MailboxFeed implements Feed {
  private static final int PAGE_LETTERS = 1000;

  /** A mailbox takes a reader for gone that makes no call for a minute, however slow its client. */
  private static final Duration SIGN_OF_LIFE = Duration.ofSeconds(20);

  private final Host host;
  private final Mailbox mailbox;
  private final Link link;
  private final Ledger ledger;
  private final Backlog.Queue queue;
  private final Map<String, Request> subscriptions = new TreeMap<>();

  /** The ledger's marks as the last connection left them. */
  private final long sentBefore;

  private final long offeredBefore;

  /** The letters before this position have been queued, or passed over. */
  private long queuedUntil;

  private ByteString savedState = ByteString.EMPTY;
  private boolean hasRead;
  private boolean isReading;
  private boolean isSaving;
  private boolean hasSignOfLifeDue;

  /** For the changes that have come since the save that is under way began. */
  private List<CompletableFuture<Void>> nextSaves = new ArrayList<>();

  MailboxFeed(Host host, Mailbox mailbox, Link link, Ledger ledger, Backlog.Queue queue) {
    this.host = host;
    this.mailbox = mailbox;
    this.link = link;
    this.ledger = ledger;
    this.queue = queue;
    queuedUntil = mailbox.position();
    ledger.sentUntil = Math.max(ledger.sentUntil, queuedUntil);
    sentBefore = ledger.sentUntil;
    offeredBefore = ledger.offeredUntil;
    mailbox.rules().forEach((name, rule) -> subscriptions.put(name, requestOf(name, rule)));
  }

  static Duration lifetime(int expirySeconds) {
    return expirySeconds == Greeting.FOREVER
        ? Mailboxes.FOREVER
        : Duration.ofSeconds(Integer.toUnsignedLong(expirySeconds));
  }

  @Override
  public Map<String, Request> subscriptions() {
    return subscriptions;
  }

  @Override
  public void start() {
    read();
  }

  @Override
  public CompletableFuture<Void> add(Request request) {
    String name = request.name();
    // Its letters may come before the answer does.
    Optional<Request> old = Optional.ofNullable(subscriptions.put(name, request));
    var rule = new Mailbox.Rule(request.interest(), request.options().toByteString());
    return mailbox
        .changeRules(Map.of(name, rule), List.of())
        .whenCompleteAsync(
            (done, failure) -> {
              if (failure != null) {
                subscriptions.compute(name, (same, refused) -> old.orElse(null));
              }
            },
            link.client());
  }

  @Override
  public CompletableFuture<Void> remove(String name) {
    return subscriptions.remove(name) == null ? DONE : mailbox.changeRules(Map.of(), List.of(name));
  }

  /** Calls share a write but not a future, whose stages would run last first. */
  @Override
  public CompletableFuture<Void> save() {
    var saved = new CompletableFuture<Void>();
    nextSaves.add(saved);
    if (!isSaving) {
      isSaving = true;
      link.client().execute(this::write);
    }
    return saved;
  }

  @Override
  public void onProgress() {
    if (!isReading && queue.isDrained()) {
      ledger.sentUntil = Math.max(ledger.sentUntil, queuedUntil);
      read();
    }
    if (nextSaves.isEmpty()) {
      var unused = save();
    }
  }

  @Override
  public CompletableFuture<Void> close(int expirySeconds) {
    ledger.offeredUntil = Math.max(offeredBefore, ledger.sentUntil);
    var unused = mailbox.acknowledge(ledger.firstNeeded(), ledger.encode());
    return mailbox.release(lifetime(expirySeconds));
  }

  private void write() {
    List<CompletableFuture<Void>> saves = nextSaves;
    nextSaves = new ArrayList<>();
    isSaving = !saves.isEmpty();
    if (isSaving && link.isOpen()) {
      ByteString state = ledger.encode();
      // An open read is sign of life enough.
      boolean isNeedless = isReading && state.equals(savedState);
      savedState = state;
      link.then(
          isNeedless ? DONE : mailbox.acknowledge(ledger.firstNeeded(), state),
          done -> {
            saves.forEach(saved -> saved.complete(null));
            write();
          });
    }
  }

  private void read() {
    isReading = true;
    link.then(mailbox.read(queuedUntil, PAGE_LETTERS), this::onPage);
  }

  private void onPage(Mailbox.Page page) {
    // What was lost before the first page was lost while the client was away.
    if (page.lost() > 0 && hasRead) {
      link.dismiss(
          Client.Dismissal.TOO_SLOW, "its mailbox was full, and lost " + page.lost() + " messages");
      return;
    }
    hasRead = true;
    abandonMissing(page);
    List<Delivery> deliveries = new ArrayList<>();
    page.letters().forEach(letter -> deliveryOf(letter).ifPresent(deliveries::add));
    if (deliveries.stream().anyMatch(delivery -> delivery.qos() > 0)) {
      // Should this node die, the next must know which letters to mark as repeats.
      ledger.offeredUntil = Math.max(ledger.offeredUntil, page.next());
      link.then(save(), done -> enqueue(deliveries, page.next()));
    } else {
      enqueue(deliveries, page.next());
    }
  }

  private void enqueue(List<Delivery> deliveries, long next) {
    deliveries.forEach(queue::add);
    boolean hasMoved = next != queuedUntil;
    queuedUntil = next;
    isReading = false;
    if (!deliveries.isEmpty()) {
      keepAlive();
    } else if (hasMoved) {
      onProgress();
    } else {
      read();
    }
  }

  private void keepAlive() {
    if (!hasSignOfLifeDue && !isReading) {
      hasSignOfLifeDue = true;
      link.then(
          Async.after(host, SIGN_OF_LIFE),
          done -> {
            hasSignOfLifeDue = false;
            onProgress();
            keepAlive();
          });
    }
  }

  /** A letter that has expired cannot be sent again, but at QoS 2 the client may hold its id. */
  private void abandonMissing(Mailbox.Page page) {
    var missing = new TreeMap<>(ledger.carried.headMap(page.next()));
    page.letters().forEach(letter -> missing.remove(letter.position()));
    missing.forEach(
        (position, qos) -> {
          ledger.carried.remove(position);
          if (qos == 2) {
            ledger.released.add(Delivery.packetIdOf(position));
            link.client().send(Client.Step.PUBREL, Delivery.packetIdOf(position));
          }
        });
  }

  /** One copy serves all the subscriptions that the letter suits, if the client still has any. */
  private Optional<Delivery> deliveryOf(Mailbox.Letter letter) {
    long position = letter.position();
    List<DeliveryOptions> suited =
        letter.rules().stream()
            .map(subscriptions::get)
            .filter(Objects::nonNull)
            .map(Request::options)
            .toList();
    Integer sentQos = ledger.carried.get(position);
    if (sentQos == null && (position < sentBefore || suited.isEmpty())) {
      return Optional.empty();
    }
    int maxQos = suited.stream().mapToInt(DeliveryOptions::getMaxQos).max().orElse(0);
    int qos = sentQos != null ? sentQos : Math.min(letter.event().qos(), maxQos);
    return Optional.of(
        new Delivery(
            letter.event(),
            qos,
            letter.event().retain()
                && suited.stream().anyMatch(DeliveryOptions::getRetainAsPublished),
            suited.stream().map(DeliveryOptions::getIdentifier).filter(id -> id != 0).toList(),
            position,
            qos > 0 && position < offeredBefore));
  }

  private static Request requestOf(String name, Mailbox.Rule rule) {
    DeliveryOptions options = Messages.parse(DeliveryOptions.parser(), rule.options());
    return new Request(name, rule.interest(), options, Request.Retained.NEVER);
  }
}
