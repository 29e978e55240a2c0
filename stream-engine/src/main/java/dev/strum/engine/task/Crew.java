package dev.strum.engine.task;

import static java.util.Objects.requireNonNull;

import dev.strum.engine.operator.Operator;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.state.Router;
import dev.strum.engine.task.Layout.Slot;
import dev.strum.engine.task.Links.Edge;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that a layout puts at one site, wired to each other and to those elsewhere. Each can be
 * started in its own time, from any thread, and its channels fill meanwhile.
 */
public final class Crew {
  /** One task's wiring. */
  public final class Member {
    private final Slot slot;
    private final Pace pace;
    private final Driver driver = new Driver(executor);
    private final ExchangeInlet exchanges = new ExchangeInlet();
    private final List<Outlet> outlets = new ArrayList<>();
    private Alignment.Member abreast = new Alignment().join(driver::wake);
    private Inlet inlet = exchanges;

    private Member(Slot slot) {
      this.slot = slot;
      pace = paceOfStage.apply(slot.stage());
    }

    public Slot slot() {
      return slot;
    }

    public Pace pace() {
      return pace;
    }

    public void wake() {
      driver.wake();
    }

    /** Gives a task with no exchanges its source, which is to wake it, before the start. */
    public void read(Source source) {
      inlet =
          new SourceInlet(
              source, abreast, () -> requestedBarrier, stages.get(slot.stage()).readsReference());
    }

    /** Adds an outlet, before the start. */
    public void add(Outlet outlet) {
      outlets.add(outlet);
    }

    /** Runs an operator that has been given all up to this watermark. */
    public void start(Operator operator, long inputWatermark, Keeper keeper) {
      driver.start(new Task(inlet, operator, inputWatermark, outlets, keeper, pace));
    }

    /** Completes once the task was started and will never run again. */
    public CompletableFuture<@Nullable Void> ended() {
      return driver.ended;
    }
  }

  private final List<Stage> stages;
  private final Layout layout;
  private final Links links;
  private final Executor executor;
  private final long inputBytes;
  private final IntFunction<Pace> paceOfStage;
  private final Map<Slot, Member> members = new LinkedHashMap<>();

  private volatile long requestedBarrier = Inlet.NO_BARRIER;

  /**
   * Wires the tasks.
   *
   * @param inputBytes how much may wait for a task in one exchange, from all its senders
   * @param paceOfStage makes the pace that a task of each stage begins with
   */
  public Crew(
      List<Stage> stages,
      Layout layout,
      long site,
      Links links,
      Executor executor,
      long inputBytes,
      IntFunction<Pace> paceOfStage) {
    this.stages = stages;
    this.layout = layout;
    this.links = links;
    this.executor = executor;
    this.inputBytes = inputBytes;
    this.paceOfStage = paceOfStage;
    layout.slots().stream()
        .filter(slot -> slot.site() == site)
        .forEach(slot -> members.put(slot, new Member(slot)));
    for (int stage = 0; stage < stages.size(); stage++) {
      for (int exchange = 0; exchange < stages.get(stage).exchanges().size(); exchange++) {
        wireExchange(stage, exchange);
      }
    }
    wireAlignment();
  }

  public List<Member> members() {
    return List.copyOf(members.values());
  }

  /** Has each source here send a barrier, once all tasks have passed the one before. */
  public void requestBarrier(long checkpoint) {
    requestedBarrier = checkpoint;
    members.values().stream()
        .filter(member -> stages.get(member.slot.stage()).exchanges().isEmpty())
        .forEach(Member::wake);
  }

  /** Ends each task at its next turn. */
  public void stop() {
    members.values().forEach(member -> member.driver.stop());
  }

  private void wireExchange(int stage, int index) {
    Stage.Exchange exchange = stages.get(stage).exchanges().get(index);
    List<Slot> senders = layout.ofStage(exchange.stage());
    List<Slot> all = layout.ofStage(stage);
    boolean isForward = exchange.routing() instanceof Stage.Forward;
    int allowance = paceOfStage.apply(stage).rows() / senders.size();
    for (int share = 0; share < senders.size(); share++) {
      Slot sender = senders.get(share);
      List<Slot> receivers = isForward ? twinsOf(share, senders.size(), all) : all;
      List<Channel> channels = new ArrayList<>();
      for (Slot receiver : receivers) {
        if (members.containsKey(sender) || members.containsKey(receiver)) {
          Channel channel = channel(sender, receiver, index);
          channel.allow(allowance);
          channel.limitBytes(inputBytes / senders.size());
          channels.add(channel);
          if (members.containsKey(receiver)) {
            member(receiver)
                .exchanges
                .add(exchange.input(), channel, stages.get(stage).isReference(exchange));
          }
        }
      }
      if (members.containsKey(sender)) {
        List<KeyGroups> ranges =
            isForward
                ? List.of(KeyGroups.ALL)
                : receivers.stream().map(slot -> slot.groups().orElseThrow()).toList();
        Router router = new Router(Pipeline.keying(stages.get(stage), exchange), ranges);
        member(sender)
            .add(new ExchangeOutlet(channels, router, exchange.input(), member(sender).pace));
      }
    }
  }

  /**
   * The task that a sender forwards its rows to, and then any that would otherwise hear from
   * nobody. Those get only its watermarks and barriers.
   */
  private static List<Slot> twinsOf(int share, int senders, List<Slot> receivers) {
    return IntStream.iterate(
            share % receivers.size(), at -> at < receivers.size(), at -> at + senders)
        .mapToObj(receivers::get)
        .toList();
  }

  private Channel channel(Slot sender, Slot receiver, int exchange) {
    Edge edge = new Edge(sender.task(), receiver.task(), exchange);
    if (!members.containsKey(receiver)) {
      return links.to(receiver.site(), edge, member(sender)::wake);
    }
    return members.containsKey(sender)
        ? new Channel(member(sender)::wake, member(receiver)::wake)
        : links.from(edge, member(receiver)::wake);
  }

  /** A source whose time does not matter has nobody to keep abreast of, nor has a reference. */
  private void wireAlignment() {
    List<Slot> timed =
        layout.slots().stream()
            .filter(
                slot ->
                    stages.get(slot.stage()).origin() instanceof Stage.Read read
                        && read.timed()
                        && !read.scan().table().isReference())
            .toList();
    Map<Long, Slot> firstAtSite = new LinkedHashMap<>();
    timed.forEach(slot -> firstAtSite.putIfAbsent(slot.site(), slot));
    Alignment alignment = new Alignment();
    for (Slot source : timed) {
      if (members.containsKey(source)) {
        member(source).abreast = alignment.join(member(source)::wake);
      }
      for (Slot listener : firstAtSite.values()) {
        Edge edge = new Edge(source.task(), listener.task(), Edge.ALIGNMENT);
        if (members.containsKey(source) && !members.containsKey(listener)) {
          member(source).abreast.copyTo(links.to(listener.site(), edge, () -> {}));
        } else if (members.containsKey(listener) && !members.containsKey(source)) {
          new DistantSource(alignment, edge).run();
        }
      }
    }
  }

  private Member member(Slot slot) {
    return requireNonNull(members.get(slot));
  }

  /** Stands in the alignment for a source at another site. */
  private final class DistantSource implements Runnable {
    private final Alignment.Member member;
    private final Channel watermarks;

    DistantSource(Alignment alignment, Edge edge) {
      member = alignment.join(() -> {});
      watermarks = links.from(edge, this);
    }

    @Override
    public void run() {
      member.report(watermarks.watermark(), 0);
    }
  }
}
