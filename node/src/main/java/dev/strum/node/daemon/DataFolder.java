package dev.strum.node.daemon;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import com.google.common.io.Closer;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.strum.columns.UserException;
import dev.strum.engine.connector.FileErrors;
import dev.strum.node.security.Security;
import dev.strum.proto.NodeState;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The folder that makes a node the same node from one start to the next. Any thread may use it. */
final class DataFolder implements Closeable {
  static final int FORMAT_VERSION = 1;

  private static final String LOCK = "lock";
  private static final String STATE = "node.pb";
  private static final String NEXT_STATE = "node.pb.new";

  /** What an interrupted first start, or a new file system, leaves in a folder that is empty. */
  private static final Set<String> TRACES =
      Set.of(
          LOCK,
          NEXT_STATE,
          "lost+found",
          Security.SECRET_FILE,
          Security.AUTHORITY_FILE,
          Security.ADMINISTRATOR_FILE);

  /** It holds rows, and the passwords of outside tables. */
  private static final FileAttribute<?> OWNER_ONLY =
      PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"));

  private static final String IN_USE = "is in use by another node";

  /**
   * The folders of this process's nodes. A second one must not so much as try a folder's lock: to
   * close its channel would release the lock of the first.
   */
  private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final Closer lock;
  private volatile NodeState state;

  private DataFolder(Path path, Closer lock, NodeState state) {
    this.path = path;
    this.lock = lock;
    this.state = state;
  }

  /** Makes the folder if need be, and locks it until it is closed or the process ends. */
  static DataFolder open(Path path) {
    try {
      if (Files.exists(path) && !Files.isDirectory(path)) {
        throw refusal(path, "is a file");
      }
      Files.createDirectories(path, OWNER_ONLY);
      checkIsOurs(path);
      Path real = path.toRealPath();
      if (!OPEN.add(real)) {
        throw refusal(path, IN_USE);
      }
      Closer lock = Closer.create();
      lock.register(() -> OPEN.remove(real));
      try {
        if (lock.register(FileChannel.open(path.resolve(LOCK), CREATE, WRITE)).tryLock() == null) {
          throw refusal(path, IN_USE);
        }
        return new DataFolder(path, lock, read(path));
      } catch (IOException | RuntimeException failure) {
        lock.close();
        throw failure;
      }
    } catch (IOException failure) {
      throw FileErrors.of("cannot use the data folder " + path, failure);
    }
  }

  /** What is stored, which is the default instance in an empty folder. Does not block. */
  NodeState state() {
    return state;
  }

  /** Stores a change. After a crash, the state is either the old one or the new one. */
  synchronized NodeState update(Consumer<NodeState.Builder> change) {
    NodeState.Builder builder = state.toBuilder().setFormatVersion(FORMAT_VERSION);
    change.accept(builder);
    NodeState next = builder.build();
    if (!next.equals(state)) {
      write(next);
      state = next;
    }
    return state;
  }

  /** Makes a part of the folder for its owner alone, since the whole may have been open before. */
  static Path guarded(Path part) throws IOException {
    return Files.createDirectories(part, OWNER_ONLY);
  }

  Path catalog() {
    return path.resolve("catalog");
  }

  Path logs() {
    return path.resolve("logs");
  }

  Path spilledState() {
    return path.resolve("spill");
  }

  UserException refusal(String cause) {
    return refusal(path, cause);
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }

  private void write(NodeState next) {
    try (FileChannel folder = FileChannel.open(path, READ)) {
      Files.write(
          path.resolve(NEXT_STATE), next.toByteArray(), CREATE, TRUNCATE_EXISTING, WRITE, SYNC);
      Files.move(path.resolve(NEXT_STATE), path.resolve(STATE), StandardCopyOption.ATOMIC_MOVE);
      folder.force(true);
    } catch (IOException failure) {
      throw new UncheckedIOException(
          "cannot write to the data folder " + path + ": " + failure.getMessage(), failure);
    }
  }

  private static void checkIsOurs(Path path) throws IOException {
    try (Stream<Path> files = Files.list(path)) {
      Optional<String> other =
          files
              .map(file -> file.getFileName().toString())
              .filter(
                  name -> !TRACES.contains(name) && !name.matches(Security.DRAFT + "\\d+\\.tmp"))
              .min(String::compareTo);
      if (other.isPresent() && !Files.exists(path.resolve(STATE))) {
        throw refusal(
            path,
            "is not a node's, for it holds '"
                + other.get()
                + "' and no "
                + STATE
                + "; name an empty one");
      }
    }
  }

  private static NodeState read(Path path) throws IOException {
    if (!Files.exists(path.resolve(STATE))) {
      return NodeState.getDefaultInstance();
    }
    String damaged = "has a damaged " + STATE + "; join the ring again with an empty folder";
    NodeState state;
    try {
      state = NodeState.parseFrom(Files.readAllBytes(path.resolve(STATE)));
    } catch (InvalidProtocolBufferException garbled) {
      throw refusal(path, damaged);
    }
    if (state.getFormatVersion() > FORMAT_VERSION) {
      throw refusal(
          path,
          "is in format %d, and this version of Strum reads format %d; use a newer Strum"
              .formatted(state.getFormatVersion(), FORMAT_VERSION));
    }
    if (!state.hasSelf() || state.getStage() == NodeState.Stage.EMPTY) {
      throw refusal(path, damaged);
    }
    return state;
  }

  private static UserException refusal(Path path, String cause) {
    return new UserException(
        UserException.Category.BAD_FILE, "the data folder " + path + " " + cause);
  }
}
