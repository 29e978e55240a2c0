package dev.strum.log.placement;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.proto.LogPlacement;
import dev.strum.proto.LogPlacementNews;
import dev.strum.proto.Messages;
import dev.strum.proto.NewerFormatException;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Entry;
import java.util.List;

/**
 * What the catalog says of a log at one revision.
 *
 * @param epoch the revision that named the primary. It outlasts changes among the other nodes
 */
public record Placement(LogId log, long revision, long epoch, Lineup lineup) {
  private static final int FORMAT_VERSION = 1;

  /** Stands for the revision of the very write that has it. */
  private static final long NEW_EPOCH = 0;

  /** The value that begins a term of the lineup's primary. */
  public static ByteString newTerm(Lineup lineup) {
    return encode(NEW_EPOCH, lineup).toByteString();
  }

  /** The value that follows this one, which goes on with the term unless the primary changes. */
  public ByteString changeTo(Lineup next) {
    return next.primary().equals(lineup.primary())
        ? encode(epoch, next).toByteString()
        : newTerm(next);
  }

  public LogPlacementNews toNews() {
    return LogPlacementNews.newBuilder()
        .setRevision(revision)
        .setPlacement(encode(epoch, lineup))
        .build();
  }

  static Placement decode(Entry entry) {
    LogPlacement stored = Messages.parse(LogPlacement.parser(), entry.value());
    NewerFormatException.check(entry.key(), stored.getFormatVersion(), FORMAT_VERSION);
    long revision = entry.revision();
    return new Placement(
        LogId.parse(entry.key().name()),
        revision,
        stored.getEpoch() == NEW_EPOCH ? revision : stored.getEpoch(),
        new Lineup(nodes(stored.getInSyncList()), nodes(stored.getLaggingList())));
  }

  private static LogPlacement encode(long epoch, Lineup lineup) {
    var stored = LogPlacement.newBuilder().setFormatVersion(FORMAT_VERSION).setEpoch(epoch);
    lineup.inSync().forEach(node -> stored.addInSync(node.bits()));
    lineup.lagging().forEach(node -> stored.addLagging(node.bits()));
    return stored.build();
  }

  private static List<NodeId> nodes(List<Long> bits) {
    return bits.stream().map(NodeId::new).toList();
  }
}
