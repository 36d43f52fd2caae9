package dev.starwright.migrations;

import static dev.starwright.migrations.Shop.bareCustomer;
import static dev.starwright.migrations.Shop.sales;
import static dev.starwright.model.Dsl.starOf;
import static dev.starwright.model.Dsl.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.starwright.model.Column;
import dev.starwright.model.Model;
import dev.starwright.model.internal.Names;
import dev.starwright.testing.Databases;
import dev.starwright.testing.TestDatabase;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Pattern;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The manual's examples run, and its page on formats names all that is stored. */
@ExtendWith(Databases.class)
class DocsTest {
  @TempDir Path path;

  private static String page(String name) throws IOException {
    return Files.readString(Path.of("../docs", name));
  }

  private static List<String> examples(String language) throws IOException {
    return Pattern.compile("```" + language + "\\R(.*?)```", Pattern.DOTALL)
        .matcher(page("migrations.md"))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  @Test
  void javaExamplesRun() throws IOException {
    MigrationFolder.at(path).generate(Shop::star);
    Column<String> town = text("town").renamedFrom("city").source("city");
    Model model = () -> starOf(sales(bareCustomer().type1(text("name")).type2(town)));

    MigrationFolder folder = MigrationFolder.at(path);
    Draft draft = folder.preview(model); // writes nothing
    List<String> changes = draft.changes(); // what will happen, in sentences
    List<String> losses = draft.losses(); // if there are any, write() needs folder.allowDrop()
    draft.write();
    folder.check(model); // throws if the model is ahead of its migrations

    assertThat(changes).containsExactly("Rename city to town in dim_customer.");
    assertThat(losses).isEmpty();
    String thisTest =
        Files.readString(Path.of("src/test/java/dev/starwright/migrations/DocsTest.java"));
    assertThat(examples("java"))
        .hasSize(2)
        .allSatisfy(example -> assertThat(thisTest).containsIgnoringWhitespaces(example));
  }

  @Test
  void plainFlywaySettingsWork(TestDatabase db) throws IOException {
    Project project = new Project(db, path);
    project.generate(Shop.star());
    project.write("V2__targets.sql", "create table targets ();");
    project.write("beforeEachMigrate.sql", examples("sql").get(0));
    Properties settings = new Properties();
    settings.load(new StringReader(examples("properties").get(0)));

    Flyway.configure()
        .configuration(settings)
        .dataSource(db.dataSource())
        .locations("filesystem:" + path)
        .load()
        .migrate();

    assertThat(db.value("select schemaname from pg_tables where tablename = 'targets'"))
        .isEqualTo("public");
    project.write("V3__more.sql", "select 1;");
    assertThat(project.migrate(Shop.star())).containsExactly("V3__more.sql");
  }

  @Test
  void formatsPageNamesAllThatIsStored(TestDatabase db) throws IOException {
    new Project(db, path).evolve(Shop.star());
    List<String> names =
        new ArrayList<>(
            db.rows(
                """
                select unnest(array[table_name, column_name]) from information_schema.columns
                where table_name = 'dim_date'
                  or (table_schema = 'starwright' and table_name <> 'flyway_history')"""));
    Map<String, String> files = Project.files(path);
    Pattern.compile("\"([\\w ]+)\": ")
        .matcher(files.get("model.json"))
        .results()
        .forEach(member -> names.add(member.group(1)));

    assertThat(page("formats.md"))
        .contains(names.stream().map(name -> "`" + name + "`").toList())
        .contains(files.get("V1__create_warehouse.sql").lines().skip(1).limit(3).toList())
        .contains(String.valueOf(Names.LOCK));
  }
}
