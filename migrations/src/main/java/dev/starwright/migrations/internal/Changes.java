package dev.starwright.migrations.internal;

import java.util.ArrayList;
import java.util.List;
import org.jooq.Query;

/** A migration in the making: what it does in words, what it loses, and its SQL. */
final class Changes {
  private final List<String> sentences = new ArrayList<>();
  private final List<String> losses = new ArrayList<>();
  private final StringBuilder sql = new StringBuilder();

  /** Tells the user of a change, and heads its statements with the same words. */
  Changes say(String sentence) {
    sentences.add(sentence);
    return note(sentence);
  }

  /** Heads statements that are no news to the user. */
  Changes note(String comment) {
    sql.append('\n').append(Sql.comment(comment)).append('\n');
    return this;
  }

  Changes lose(String loss) {
    losses.add(loss);
    return this;
  }

  Changes run(Query statement) {
    sql.append(Sql.render(statement)).append(";\n");
    return this;
  }

  Changes run(List<Query> statements) {
    statements.forEach(this::run);
    return this;
  }

  List<String> sentences() {
    return List.copyOf(sentences);
  }

  List<String> losses() {
    return List.copyOf(losses);
  }

  String sql() {
    return sql.toString();
  }
}
