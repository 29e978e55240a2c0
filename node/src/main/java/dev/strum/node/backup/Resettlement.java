package dev.strum.node.backup;

import com.google.protobuf.ByteString;
import dev.strum.engine.plan.PlanCodec;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Bulletins;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.stream.access.Partition;
import dev.strum.engine.stream.format.Records;
import dev.strum.log.LogId;
import dev.strum.proto.Bulletin;
import dev.strum.proto.Messages;
import dev.strum.proto.QueryRecord;
import dev.strum.proto.TaskPlace;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Takes out of a backup's entries what held only in the old ring: its nodes, its leaders, and its
 * right to write to outside tables.
 *
 * @param self becomes the node that fills folders
 * @param logEnds those of the backup's logs
 */
record Resettlement(NodeId self, Map<LogId, Long> logEnds) {
  /** Gives them in the order in which to write them, with each after all that it relies on. */
  List<Entry> of(List<Entry> entries) {
    Map<Key, Entry> settled = new LinkedHashMap<>();
    entries.forEach(entry -> settled.put(entry.key(), entry));
    for (Entry entry : entries) {
      if (Subject.of(entry).equals(Optional.of(Subject.QUERY))) {
        StoredQuery stored = StoredQuery.from(entry);
        Query query = stored.queryOrOutline();
        QueryRecord.Builder record = unplaced(stored);
        if (query.export().isPresent()) {
          record.setDefinition(PlanCodec.encode(query.exportingFrom(self)));
          settled.compute(
              Bulletins.key(query.target(), 0),
              (key, bulletin) -> succession(query.target(), Optional.ofNullable(bulletin)));
        }
        settled.put(entry.key(), with(entry, record.build().toByteString()));
      }
    }
    return settled.values().stream()
        .sorted(Comparator.comparing(entry -> Subject.of(entry).map(Enum::ordinal).orElse(-1)))
        .toList();
  }

  /** The epoch stays, and the entry's revision is raised above it. */
  private static QueryRecord.Builder unplaced(StoredQuery stored) {
    QueryRecord.Builder record =
        stored.edit().clearLeaderEpoch().clearUnattendedShift().setHasJustTakenOver(true);
    record.getTasksBuilderList().forEach(TaskPlace.Builder::clearNode);
    record.getHistoryBuilder().clearPlacedByHand();
    if (record.hasUnderstudy()) {
      record.getUnderstudyBuilder().getTasksBuilderList().forEach(TaskPlace.Builder::clearNode);
    }
    return record;
  }

  /** An export that has not run since an earlier restore still has that one's end. */
  private Entry succession(Table result, Optional<Entry> stored) {
    Entry entry =
        stored.orElse(new Entry(Bulletins.key(result, 0), ByteString.EMPTY, Catalog.ABSENT, self));
    Bulletin.Builder bulletin = Messages.parse(Bulletin.parser(), entry.value()).toBuilder();
    if (!bulletin.hasSuccession()) {
      long end = logEnds.getOrDefault(Partition.of(result, 0).log(), 0L);
      bulletin.getSuccessionBuilder().setSharedEnd(Records.position(end, 0));
    }
    bulletin
        .getSuccessionBuilder()
        .setWriter(HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong()));
    return with(entry, Bulletins.encode(bulletin.build()));
  }

  private static Entry with(Entry entry, ByteString value) {
    return new Entry(entry.key(), value, entry.revision(), entry.definer());
  }
}
