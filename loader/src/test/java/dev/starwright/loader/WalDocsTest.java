package dev.starwright.loader;

import static dev.starwright.model.Dsl.bigint;
import static dev.starwright.model.Dsl.database;
import static dev.starwright.model.Dsl.dimension;
import static dev.starwright.model.Dsl.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.model.Dimension;
import dev.starwright.model.Model;
import dev.starwright.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The manual's examples on WAL run. */
class WalDocsTest extends WalScenario {
  @Test
  void javaExamplesRun() throws Exception {
    openShop();
    Dimension customer =
        dimension("customer")
            .from(database("shop").table("customers").changedByWal())
            .naturalKey(bigint("customer_id").source("id"))
            .type2(text("city"));
    migrate(customer);
    Model model = () -> star;
    String shopUrl = source.url();
    TestDatabase owner = source;

    WalSetup setup = WalSetup.check(model, "shop", shopUrl, WalSetup.PUBLICATION);
    setup.sql().forEach(owner::execute);
    try (Follower follower = warehouse.follow()) {
      runTheApplication(follower);
    }
    warehouse.dropSlots();

    assertThat(versions(1, "city")).containsExactly("A", "B");
    assertThat(slots("slot_name")).isEmpty();
    String thisTest =
        Files.readString(Path.of("src/test/java/dev/starwright/loader/WalDocsTest.java"));
    assertThat(
            Pattern.compile("```java\\R(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../docs/wal.md")))
                .results())
        .hasSize(2)
        .allSatisfy(example -> assertThat(thisTest).containsIgnoringWhitespaces(example.group(1)));
  }

  private void runTheApplication(Follower follower) throws InterruptedException {
    eventually(() -> versions(1, "city").size() == 1 || !follower.isRunning());
    commit("update customers set city = 'B' where id = 1");
    eventually(() -> versions(1, "city").size() == 2 || !follower.isRunning());
  }
}
