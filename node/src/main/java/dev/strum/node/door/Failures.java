package dev.strum.node.door;

import com.google.common.base.Throwables;
import dev.strum.columns.UserException;
import dev.strum.engine.query.MoveInterruptedException;
import dev.strum.engine.stream.DiskFullException;
import dev.strum.proto.api.Failure;
import dev.strum.pubsub.RefusedException;
import dev.strum.ring.catalog.CatalogException;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;

/** Tells a client whose fault a failure is. */
public final class Failures {
  private static final System.Logger LOG = System.getLogger(Failures.class.getName());

  private Failures() {}

  /** The outermost cause that says anything decides. A fault of Strum's is also logged. */
  public static Failure describe(Throwable failure) {
    Failure.Builder described = Failure.newBuilder();
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      described.setMessage(Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
      if (cause instanceof UserException user) {
        return described.setFault(Failure.Fault.USER).setCategory(user.category().name()).build();
      }
      if (cause instanceof RefusedException) {
        String category = UserException.Category.LIMIT_EXCEEDED.name();
        return described.setFault(Failure.Fault.USER).setCategory(category).build();
      }
      if (mayPass(cause)) {
        return described.setFault(Failure.Fault.UNAVAILABLE).build();
      }
    }
    Throwable root = Throwables.getRootCause(failure);
    LOG.log(System.Logger.Level.ERROR, "failed to serve a client", root);
    return described.setFault(Failure.Fault.STRUM).setMessage("the node failed: " + root).build();
  }

  private static boolean mayPass(Throwable cause) {
    return cause instanceof BusyException
        || cause instanceof DisplacedException
        || cause instanceof MoveInterruptedException
        || cause instanceof DiskFullException
        || cause instanceof CatalogException
        || cause instanceof IOException
        || cause instanceof TimeoutException
        || cause instanceof RejectedExecutionException;
  }
}
