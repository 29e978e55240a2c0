package dev.strum.pubsub.content;

import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import dev.strum.proto.Messages;
import dev.strum.pubsub.content.Clause.Constraint;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Stands for any number of conditions in bounded room. It admits every event that one of them
 * matches, and the more others the more conditions there are. Immutable, and safe for any thread.
 */
public final class Summary {
  public static final Summary NONE = new Summary(List.of());

  /** It reads no field. */
  public static final Summary ALL = new Summary(List.of(Clause.ALL));

  /** No encoded summary is larger. One of a few conditions has a few dozen bytes. */
  public static final int MAX_BYTES = 64 * 1_024;

  private static final int MAX_CLAUSES = 32;
  private static final int MAX_SPANS = 1_024;
  private static final int MAX_OPERAND_BYTES = 300;

  private final List<Clause> clauses;

  private Summary(List<Clause> clauses) {
    this.clauses = clauses;
  }

  /** Admits what any of these does. */
  public static Summary merge(Collection<Summary> summaries) {
    return reduce(summaries.stream().flatMap(each -> each.clauses.stream()));
  }

  public static Summary decode(ByteString bytes) {
    var message = Messages.parse(dev.strum.proto.content.Summary.parser(), bytes);
    return new Summary(message.getClausesList().stream().map(Codec::decode).toList());
  }

  Summary with(List<Term> terms) {
    return reduce(
        Stream.concat(clauses.stream(), terms.stream().flatMap(term -> term.clauses().stream())));
  }

  public boolean admits(Fields event) {
    for (Clause clause : clauses) {
      if (clause.admits(event)) {
        return true;
      }
    }
    return false;
  }

  /** The form to send, which for {@link #NONE} is empty. */
  public ByteString encode() {
    var message = dev.strum.proto.content.Summary.newBuilder();
    clauses.forEach(clause -> message.addClauses(Codec.encode(clause)));
    return message.build().toByteString();
  }

  /** Clauses on the same operands are united, and then gaps between spans are closed. */
  private static Summary reduce(Stream<Clause> clauses) {
    Collection<List<Clause>> kinds = byOperands(clauses);
    kinds = byOperands(kinds.stream().flatMap(Summary::withoutLargeOperands));
    if (kinds.size() > MAX_CLAUSES) {
      kinds = byOperands(kinds.stream().flatMap(List::stream).map(Summary::narrowestPart));
    }
    if (kinds.size() > MAX_CLAUSES || kinds.stream().anyMatch(kind -> kind.contains(Clause.ALL))) {
      return ALL;
    }
    List<Clause> united = new ArrayList<>();
    for (List<Clause> kind : kinds) {
      united.addAll(unite(kind, MAX_CLAUSES / kinds.size()));
    }
    int share = shareOfSpans(united);
    return new Summary(
        united.stream()
            .map(clause -> clause.withSpans(spans -> spans.coarsen(share)))
            .sorted(Comparator.comparing(clause -> clause.operands().toString()))
            .toList());
  }

  private static Collection<List<Clause>> byOperands(Stream<Clause> clauses) {
    Map<List<Operand>, List<Clause>> kinds = new LinkedHashMap<>();
    clauses.forEach(
        each -> kinds.computeIfAbsent(each.operands(), k -> new ArrayList<>()).add(each));
    return kinds.values();
  }

  private static Stream<Clause> withoutLargeOperands(List<Clause> kind) {
    List<Operand> large =
        kind.get(0).operands().stream()
            .filter(operand -> Codec.encode(operand).getSerializedSize() > MAX_OPERAND_BYTES)
            .toList();
    return large.isEmpty()
        ? kind.stream()
        : kind.stream()
            .map(each -> each.constraints().stream().filter(it -> !large.contains(it.operand())))
            .map(kept -> new Clause(kept.toList()));
  }

  private static Clause narrowestPart(Clause clause) {
    return new Clause(clause.constraints().stream().limit(1).toList());
  }

  /** At most so many clauses for some on the same operands. On one operand, one loses nothing. */
  private static List<Clause> unite(List<Clause> kind, int most) {
    if (kind.get(0).constraints().size() == 1) {
      return List.of(union(kind));
    }
    List<Clause> sorted =
        kind.stream()
            .distinct()
            .sorted(Comparator.comparingLong(clause -> spans(clause, 0).low(0)))
            .toList();
    int each = (sorted.size() + most - 1) / most;
    return Lists.partition(sorted, each).stream().map(Summary::union).toList();
  }

  private static Clause union(List<Clause> kind) {
    List<Operand> operands = kind.get(0).operands();
    return new Clause(
        IntStream.range(0, operands.size())
            .mapToObj(
                i ->
                    new Constraint(
                        operands.get(i),
                        Spans.union(Lists.transform(kind, clause -> spans(clause, i)))))
            .toList());
  }

  private static Spans spans(Clause clause, int constraint) {
    return clause.constraints().get(constraint).spans();
  }

  /** The most spans that a constraint may keep, when those with few leave their room to others. */
  private static int shareOfSpans(List<Clause> clauses) {
    int[] counts =
        clauses.stream()
            .flatMap(clause -> clause.constraints().stream())
            .mapToInt(constraint -> constraint.spans().count())
            .sorted()
            .toArray();
    int room = MAX_SPANS;
    for (int i = 0; i < counts.length; i++) {
      int share = room / (counts.length - i);
      if (counts[i] > share) {
        return share;
      }
      room -= counts[i];
    }
    return MAX_SPANS;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Summary that && clauses.equals(that.clauses);
  }

  @Override
  public int hashCode() {
    return clauses.size();
  }

  @Override
  public String toString() {
    return clauses.toString();
  }
}
