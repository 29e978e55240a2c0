package dev.strum.ring.election;

import static java.util.Objects.checkIndex;

import dev.strum.proto.Ballot;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** One round with no host, ring or catalog. Every ballot arrives before any interval ends. */
final class Table {
  record Sent(int from, int to, Ballot ballot) {}

  final List<Sent> sent = new ArrayList<>();

  /** The winner as each seat knows it. */
  final Map<Integer, Integer> decisions = new TreeMap<>();

  final List<Integer> restartedBy = new ArrayList<>();

  private final List<Seat> seats;
  private final List<Sent> inFlight = new ArrayList<>();
  private final Deque<Runnable> timers = new ArrayDeque<>();
  private Predicate<Sent> lost = ballot -> false;
  private RandomGenerator shuffle;

  Table(Algorithm algorithm, int size) {
    seats = IntStream.range(0, size).mapToObj(seat -> new Seat(algorithm, seat)).toList();
  }

  /** Fixes what chance gives a seat, counting from 0. */
  Table chance(int seat, Integer... values) {
    seats.get(seat).chances.addAll(Arrays.asList(values));
    return this;
  }

  Table losing(Predicate<Sent> which) {
    lost = which;
    return this;
  }

  /** Delivers ballots in any order, and leaves to chance what is not fixed. */
  Table shuffled(long seed) {
    shuffle = new SplittableRandom(seed);
    return this;
  }

  Table startAll() {
    return start(IntStream.range(0, seats.size()).toArray());
  }

  /** Runs until nothing more happens. */
  Table start(int... starters) {
    Arrays.stream(starters).forEach(seat -> seats.get(seat).election.start());
    while (!inFlight.isEmpty() || !timers.isEmpty()) {
      if (inFlight.isEmpty()) {
        timers.remove().run();
      } else {
        Sent next = inFlight.remove(shuffle == null ? 0 : shuffle.nextInt(inFlight.size()));
        seats.get(next.to).election.receive(next.from, next.ballot);
      }
    }
    return this;
  }

  private final class Seat implements Round {
    private final int seat;
    private final Election election;
    private final Deque<Integer> chances = new ArrayDeque<>();

    Seat(Algorithm algorithm, int seat) {
      this.seat = seat;
      this.election = algorithm.in(this);
    }

    @Override
    public int size() {
      return seats.size();
    }

    @Override
    public int seat() {
      return seat;
    }

    @Override
    public UUID uuid() {
      return new UUID(0, seat());
    }

    @Override
    public RandomGenerator random() {
      return new RandomGenerator() {
        @Override
        public int nextInt(int bound) {
          return chances.isEmpty() ? shuffle.nextInt(bound) : checkIndex(chances.remove(), bound);
        }

        @Override
        public long nextLong() {
          throw new UnsupportedOperationException();
        }
      };
    }

    @Override
    public void send(int recipient, Ballot ballot) {
      var parcel = new Sent(seat, recipient, ballot);
      sent.add(parcel);
      if (!lost.test(parcel)) {
        inFlight.add(parcel);
      }
    }

    @Override
    public void afterInterval(Runnable work) {
      timers.add(work);
    }

    @Override
    public void decide(int winnerSeat) {
      decisions.put(seat, winnerSeat);
    }

    @Override
    public void restart() {
      restartedBy.add(seat);
    }
  }
}
