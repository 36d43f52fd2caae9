package dev.starwright.loader;

import static dev.starwright.model.Dsl.dimension;
import static dev.starwright.model.Dsl.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.starwright.model.Dsl;
import dev.starwright.model.Star;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The SQL that the setup prints never breaks the application's writes. */
class WalSetupTest extends WalScenario {
  private static final Star TAGS =
      Dsl.starOf(dimension("tag").from(logged("tags")).naturalKey(text("code")));

  @BeforeEach
  void tableWithOnlyAUniqueIndex() {
    commit(
        "create table tags (id int not null, code text not null, note text)",
        "create unique index tags_code on tags (code)",
        "insert into tags values (1, 'a'), (2, 'b')");
  }

  private void needsServer(int version) {
    int actual = Integer.parseInt(source.value("show server_version_num")) / 10000;
    assumeTrue(actual >= version, "needs PostgreSQL " + version);
  }

  private WalSetup followAdvice() {
    WalSetup setup = setup(TAGS, source.url());
    setup.sql().forEach(source::execute);
    return setup;
  }

  private void assertWritesWork() {
    commit("update tags set note = 'n'", "delete from tags where id = 1");
    assertThat(source.rows("select id, note from tags")).containsExactly("2|n");
  }

  @Test
  void primaryKeyMayReplaceTheIndexLater() {
    publish(TAGS, source);
    commit("alter table tags add primary key (code)", "drop index tags_code");

    assertWritesWork();
  }

  @Test
  void indexThatIsAlreadyTheIdentityIsAccepted() {
    commit("alter table tags replica identity using index tags_code");

    assertThat(followAdvice().sql()).singleElement().asString().startsWith("create publication");
    assertThat(setup(TAGS, source.url()).isReady()).isTrue();
  }

  @Test
  void columnListInAnotherPublicationRulesOutAFullIdentity() {
    needsServer(15);
    commit("alter table tags add primary key (id)", "create publication other for table tags (id)");

    WalSetup setup = followAdvice();

    assertThat(setup.sql()).isEmpty();
    assertThat(setup.problems()).anyMatch(problem -> problem.contains("publication other"));
    assertWritesWork();
  }

  @Test
  void unpublishedGeneratedColumnRulesOutAFullIdentity() {
    needsServer(18);
    commit(
        "alter table tags add primary key (id), add twice int generated always as (2 * id) stored",
        "create publication other for all tables");

    assertThat(followAdvice().sql()).isEmpty();
    assertWritesWork();
  }

  @Test
  void rowFilterInAnotherPublicationAllowsAFullIdentity() {
    needsServer(15);
    commit(
        "alter table tags add primary key (id)",
        "create publication other for table tags where (id > 0)");

    publish(TAGS, source);

    assertWritesWork();
  }

  @Test
  void publicationOfInsertsIsNotWidened() {
    commit(
        "create table unrelated as select 1 as n",
        "create publication starwright for all tables with (publish = 'insert')");

    assertThat(followAdvice().problems()).anyMatch(problem -> problem.contains("--publication"));

    commit("update unrelated set n = 2");
    assertWritesWork();
  }
}
