package dev.strum.ring.catalog.raft;

import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.CatalogContract;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

class ReplicatedContractTest extends CatalogContract {
  private static Cluster cluster;

  @BeforeAll
  static void start(@TempDir Path folder) {
    cluster = new Cluster(folder, Cluster.BRISK).growTo(3);
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Override
  protected NodeId id(int node) {
    return cluster.node(node).id;
  }

  @Override
  protected Catalog catalog(int node) {
    return cluster.node(node).catalog();
  }
}
