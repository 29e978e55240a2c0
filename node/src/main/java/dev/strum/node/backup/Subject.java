package dev.strum.node.backup;

import com.google.protobuf.ByteString;
import dev.strum.engine.checkpoint.Journal;
import dev.strum.engine.plan.PlanCodec;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.stream.access.Definitions;
import dev.strum.engine.stream.access.Partition;
import dev.strum.log.LogId;
import dev.strum.node.topic.NamedSubscriptions;
import dev.strum.proto.Messages;
import dev.strum.proto.QueryRecord;
import dev.strum.proto.pubsub.DirectoryEntry;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.durable.RingMailboxes;
import dev.strum.pubsub.durable.Shelves;
import dev.strum.ring.catalog.Entry;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The kinds of entry in the catalog that name logs. A restore names them in this order. */
enum Subject {
  STREAM(Definitions.NAMESPACE) {
    @Override
    List<LogId> logs(Entry entry) {
      return Partition.withRejects(table(entry)).stream().map(Partition::log).toList();
    }

    @Override
    Object essence(Entry entry) {
      return entry.value();
    }

    @Override
    boolean isMarked(Entry entry) {
      return Definitions.isMarked(table(entry));
    }

    @Override
    String describe(Entry entry) {
      return "the stream " + entry.key().name();
    }
  },

  /** A named subscription, a mesh, or all retained messages. */
  TOPICS(Directory.NAMESPACE) {
    @Override
    boolean isKept(Entry entry) {
      DirectoryEntry listed = listing(entry);
      return listed.hasShelves()
          || (listed.hasMesh() && !listed.getMesh().getIsForming())
          || listed.getMailbox().getName().startsWith(NamedSubscriptions.PREFIX);
    }

    @Override
    List<LogId> logs(Entry entry) {
      DirectoryEntry listed = listing(entry);
      if (listed.hasMailbox()) {
        return List.of(RingMailboxes.logOf(listed.getMailbox()));
      }
      return listed.hasShelves() ? Shelves.LOGS : List.of();
    }

    @Override
    Object essence(Entry entry) {
      return listing(entry).getMailbox().toBuilder().clearReader().build();
    }

    @Override
    String describe(Entry entry) {
      DirectoryEntry listed = listing(entry);
      if (listed.hasMailbox()) {
        return "the subscription "
            + listed.getMailbox().getName().substring(NamedSubscriptions.PREFIX.length());
      }
      return listed.hasMesh() ? "the mesh " + listed.getMesh().getTopic() : "retained messages";
    }
  },

  QUERY(StoredQuery.NAMESPACE) {
    @Override
    List<LogId> logs(Entry entry) {
      return StoredQuery.from(entry).versions().stream().map(Journal::logOf).toList();
    }

    /** Any layout of tasks can go on from any checkpoint, so moves and recoveries do not count. */
    @Override
    Object essence(Entry entry) {
      return StoredQuery.from(entry).versions().stream()
          .map(StoredQuery::record)
          .map(Version::new)
          .toList();
    }

    @Override
    String describe(Entry entry) {
      return "the query " + entry.key().name();
    }
  };

  private record Version(long id, ByteString definition, QueryRecord.Phase phase) {
    Version(QueryRecord record) {
      this(record.getId(), record.getDefinition(), record.getPhase());
    }
  }

  final String namespace;

  Subject(String namespace) {
    this.namespace = namespace;
  }

  static Optional<Subject> of(Entry entry) {
    return Arrays.stream(values())
        .filter(subject -> subject.namespace.equals(entry.key().namespace()))
        .findAny();
  }

  /** Whether it outlasts the nodes and the connections of its ring. */
  boolean isKept(Entry entry) {
    return true;
  }

  /** Whether it is stored with a mark. */
  boolean isMarked(Entry entry) {
    return false;
  }

  /** Some may not have been made yet. No other entry has ever had them, but for retained events. */
  abstract List<LogId> logs(Entry entry);

  /** What must not change while the ends of logs are taken. */
  abstract Object essence(Entry entry);

  abstract String describe(Entry entry);

  private static Table table(Entry entry) {
    return PlanCodec.decode(entry.value(), Table.class);
  }

  private static DirectoryEntry listing(Entry entry) {
    return Messages.parse(DirectoryEntry.parser(), entry.value());
  }
}
