package dev.starwright.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.cli.Project.Result;
import dev.starwright.samples.Shop;
import dev.starwright.testing.Databases;
import dev.starwright.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(Databases.class)
class WalCommandsTest {
  Project project;
  TestDatabase source;
  TestDatabase target;
  Shop shop;

  @BeforeEach
  void setUp(@TempDir Path folder, TestDatabase source, TestDatabase target) throws Exception {
    this.source = source;
    this.target = target;
    project = new Project(folder);
    shop = project.connect(source, target.url());
    project.editModel("changedSince", "changedByWal");
    project.migrate();
  }

  @Test
  void setupPrintsTheSqlAndDropRemovesTheSlot() {
    project.environment.put("STARWRIGHT_PUBLICATION", "Analytics");
    project.run("load").refused(1, "is not in the publication Analytics");
    Result setup = project.run("wal", "setup").succeeded();
    assertThat(setup.err()).contains("Source shop is not ready");

    source.execute(setup.out());
    Result ready = project.run("wal", "setup").succeeded();
    assertThat(ready.all().strip()).isEqualTo("Source shop is ready.");
    project.run("load").succeeded();
    source.execute("update customers set city = 'Elsewhere' where id = 1");
    assertThat(project.run("load").succeeded().out()).containsPattern("dim_customer +1 +0 +0 +1");

    assertThat(project.run("wal", "drop").succeeded().out()).contains("Dropped", "starwright_");
    assertThat(project.run("wal", "drop").succeeded().out()).contains("no replication slot");
    project.run("load").refused(1, "is gone", "--reconcile");
    project.run("load", "--reconcile").succeeded();
    project.run("verify").succeeded();
  }

  @Test
  void wrongCallsAreRefused() throws IOException {
    project.run("wal").refused(2, "setup|drop");
    project.run("wal", "setup", "--publication", "a'b").refused(2, "publication's name");
    project.run("load", "--follow", "--dry-run").refused(2, "cannot follow");
    project.run("load", "--follow", "--every", "0s").refused(2, "more than zero");
    project.editModel("changedByWal", "changedSince");
    project.run("wal", "setup").refused(2, "changedByWal");
  }

  @Test
  void followLoadsUntilItIsTerminated() throws Exception {
    source.execute(project.run("wal", "setup").succeeded().out());
    Process follower = project.start(project.inJvm(List.of(), "load", "--follow"));
    try {
      awaitRuns(1, follower);
      source.execute("update customers set city = 'Elsewhere' where id = 1");
      awaitRuns(2, follower);
    } finally {
      follower.destroy();
    }

    Result result = project.await(follower).succeeded();
    assertThat(result.out()).hasLineCount(2).contains("dim_customer 1 versioned");
    assertThat(result.err()).endsWith("Stopped.\n");
    project.run("verify").succeeded();
  }

  private void awaitRuns(int runs, Process follower) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(1);
    while (target.rows("select from starwright.runs").size() < runs && follower.isAlive()) {
      assertThat(System.nanoTime()).as("the time waited").isLessThan(deadline);
      Thread.sleep(50);
    }
  }

  @Test
  void lagThatCannotBeMeasuredIsAnAlert() {
    source.execute(project.run("wal", "setup").succeeded().out());
    project.run("load").succeeded();
    project.run("status", "--max-lag", "100GB").succeeded();

    project.run("wal", "drop").succeeded();
    project.run("status").succeeded();
    project.run("status", "--max-lag", "100GB").refused(1, "The lag on shop is unknown");
    assertThat(project.run("status").out()).contains("is gone", "--reconcile");
    assertThat(project.run("status", "--json").out()).contains("\"wal_problems\":[\"The lag");

    String absent = "shop=" + source.url().replaceFirst("(//[^/]+/)", "$1absent_");
    project.run("status", "--source", absent, "--max-lag", "100GB").refused(1, "Cannot connect");
  }

  @Test
  void slotThatTheModelNoLongerReadsIsAnAlert() throws IOException {
    source.execute(project.run("wal", "setup").succeeded().out());
    project.run("load").succeeded();
    project.editModel("changedByWal", "changedSince");

    assertThat(project.run("status").succeeded().out()).contains("WAL lag on shop", "wal drop");
    project.run("status", "--max-lag", "100GB").refused(1, "is left over");
    project.run("wal", "drop").succeeded();
    project.run("status", "--max-lag", "100GB").succeeded();
  }

  @Test
  void slotOfAnEarlierWarehouseIsNamedWithItsSql(TestDatabase successor) {
    source.execute(project.run("wal", "setup").succeeded().out());
    project.run("load").succeeded();
    String slots = "select slot_name from pg_replication_slots where database = current_database()";
    String old = source.value(slots);
    String drop = "select pg_drop_replication_slot('" + old + "');";
    assertThat(project.run("status").out()).doesNotContain(drop);
    String url = successor.url();
    project.run("migrate", "--warehouse", url).succeeded();
    project.run("load", "--warehouse", url).succeeded();

    assertThat(project.run("status", "--warehouse", url, "--max-lag", "100GB").succeeded().out())
        .contains(drop);
    Result status = project.run("status", "--warehouse", url, "--max-lag", "1kB", "--json");
    assertThat(status.refused(1, drop).out()).contains("\"slot\":\"" + old);
    Result setup = project.run("wal", "setup").succeeded();
    assertThat(setup.err()).contains(drop);
    assertThat(setup.out()).isEmpty();
    assertThat(project.run("wal", "drop", "--warehouse", url).succeeded().err()).contains(drop);
    assertThat(source.rows(slots)).containsExactly(old);
  }
}
