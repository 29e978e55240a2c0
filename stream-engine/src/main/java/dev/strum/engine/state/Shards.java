package dev.strum.engine.state;

import dev.strum.columns.Batch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * The shards of one {@link KeyedState}, whose lock guards them. They are in order and cover every
 * key, and are cut and joined here.
 */
final class Shards<B extends Block> {
  /** Every batch is dealt among them all. */
  private static final int MAX_SHARDS = 4096;

  /**
   * To copy a row costs about as much as to process it, and to deal it costs little. State that is
   * cut in halves as it grows has each row copied once or twice; in quarters, half as often.
   */
  private static final int PARTS = 4;

  private static final int KEY_SAMPLES = 255;

  private final Keying keying;
  private final Function<KeyGroups, Shard<B>> newShard;
  private final List<Shard<B>> all = new ArrayList<>();
  private List<Shard<B>> own = List.of();
  private Router router;

  Shards(Keying keying, Function<KeyGroups, Shard<B>> newShard) {
    this.keying = keying;
    this.newShard = newShard;
    all.add(newShard.apply(KeyGroups.ALL));
    own = List.copyOf(all);
    router = routerOf(all);
  }

  /** All but the foreign ones, which are empty. */
  List<Shard<B>> own() {
    return own;
  }

  /** Deals rows that are all this task's. */
  List<KeyedState.Share<B>> route(int input, Batch rows) {
    return own.size() == 1 && !rows.isEmpty()
        ? List.of(new KeyedState.Share<>(own.get(0), rows))
        : deal(router, all, input, rows);
  }

  /** Deals those of any rows that are for a range. */
  List<KeyedState.Share<B>> route(int input, Batch rows, KeyGroups groups) {
    List<Shard<B>> some = isolate(groups);
    return deal(routerOf(some), some, input, rows);
  }

  /** The shards that hold exactly this range. */
  List<Shard<B>> isolate(KeyGroups groups) {
    cutAt(groups.from());
    cutAt(groups.to());
    return all.stream().filter(shard -> groups.contains(shard.groups)).toList();
  }

  /** Makes a range one empty shard. */
  Shard<B> empty(KeyGroups groups, boolean isForeign) {
    Shard<B> empty = newShard.apply(groups);
    empty.isForeign = isForeign;
    replace(isolate(groups), List.of(empty));
    return empty;
  }

  /** Takes over what some adjoining shards of another state hold. */
  void adopt(KeyGroups groups, List<Shard<B>> others) {
    List<Shard<B>> heirs = new ArrayList<>();
    for (Shard<B> other : others) {
      Shard<B> heir = newShard.apply(other.groups);
      other.passTo(heir);
      heirs.add(heir);
    }
    replace(isolate(groups), heirs);
  }

  /**
   * Cuts a shard on the heap between its groups or else its keys, and gives the parts, which are
   * none if it cannot be cut. A key that has most of the rows gets a part to itself.
   */
  List<Shard<B>> divide(Shard<B> shard) {
    if (keying.keyCount() == 0 || shard.groups.isWithinOneKey() || all.size() >= MAX_SHARDS) {
      return List.of();
    }
    List<Cut> betweenGroups = shard.groups.cutsInto(PARTS);
    List<Cut> cuts = betweenGroups.isEmpty() ? cutsAmongKeys(shard) : betweenGroups;
    return cuts.isEmpty() ? List.of() : cut(shard, cuts);
  }

  /**
   * Joins the shards that meet inside a key, which frees the rows that were copied between them.
   *
   * @param adding gives a shard a piece of the one that it has taken in
   */
  void mend(long pageBytes, BiConsumer<Shard<B>, List<Batch>> adding) {
    for (int at = all.size() - 1; at > 0; at--) {
      Shard<B> lower = all.get(at - 1);
      Shard<B> upper = all.get(at);
      Cut seam = upper.groups.from();
      if (seam.isInsideKey() && !lower.isForeign && !upper.isForeign) {
        Shard<B> whole = newShard.apply(lower.groups.span(upper.groups));
        lower.passTo(whole);
        upper
            .exportPages(pageBytes)
            .forEachRemaining(
                tables -> adding.accept(whole, withoutCopies(tables, upper.groups, seam)));
        replace(List.of(lower, upper), List.of(whole));
      }
    }
  }

  private List<Batch> withoutCopies(List<Batch> page, KeyGroups groups, Cut seam) {
    if (page.size() - 1 == seam.spreadInput()) {
      return page;
    }
    return groups.isWithinOneKey()
        ? List.of()
        : new Snapshot(groups, page)
            .within(new KeyGroups(seam.keyEnd(), groups.to()), keying)
            .tables();
  }

  private List<Cut> cutsAmongKeys(Shard<B> shard) {
    Batch table =
        shard.export().stream()
            .filter(rows -> !rows.isEmpty())
            .max(Comparator.comparingLong(Batch::retainedBytes))
            .orElseThrow();
    int[] chosen = new int[KEY_SAMPLES];
    Arrays.setAll(chosen, i -> (int) ((long) i * table.size() / KEY_SAMPLES));
    long[] keys = keying.keyPositions(table.gather(chosen));
    Arrays.sort(keys);
    Cut median = new Cut(keys[KEY_SAMPLES / 2]);
    long rowsOfMedian = Arrays.stream(keys).filter(key -> key == median.position()).count();
    List<Cut> cuts =
        rowsOfMedian > KEY_SAMPLES / 2 ? List.of(median, median.keyEnd()) : List.of(median);
    return cuts.stream().filter(shard.groups::isDividedBy).toList();
  }

  private void cutAt(Cut cut) {
    all.stream()
        .filter(shard -> shard.groups.isDividedBy(cut))
        .findAny()
        .ifPresent(shard -> cut(shard, List.of(cut)));
  }

  private List<Shard<B>> cut(Shard<B> shard, List<Cut> cuts) {
    List<Shard<B>> parts = shard.groups.dividedBy(cuts).stream().map(newShard).toList();
    parts.forEach(part -> part.isForeign = shard.isForeign);
    shard.copyTo(parts, routerOf(parts));
    replace(List.of(shard), parts);
    return parts;
  }

  private void replace(List<Shard<B>> neighbours, List<Shard<B>> replacements) {
    int at = all.indexOf(neighbours.get(0));
    neighbours.forEach(Shard::clear);
    all.subList(at, at + neighbours.size()).clear();
    all.addAll(at, replacements);
    own = all.stream().filter(shard -> !shard.isForeign).toList();
    router = routerOf(all);
  }

  private Router routerOf(List<Shard<B>> some) {
    return new Router(keying, some.stream().map(shard -> shard.groups).toList());
  }

  private List<KeyedState.Share<B>> deal(
      Router dealer, List<Shard<B>> owners, int input, Batch rows) {
    List<KeyedState.Share<B>> shares = new ArrayList<>();
    for (Router.Share share : dealer.route(input, rows)) {
      if (!owners.get(share.owner()).isForeign) {
        shares.add(new KeyedState.Share<>(owners.get(share.owner()), share.rows()));
      }
    }
    return shares;
  }
}
