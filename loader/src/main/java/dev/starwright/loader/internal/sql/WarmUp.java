package dev.starwright.loader.internal.sql;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;

/** Starts jOOQ while the first connection is made. Each takes about 0.1 s in a new JVM. */
final class WarmUp {
  private static final CompletableFuture<Void> DONE = new CompletableFuture<>();
  private static boolean started;

  private WarmUp() {}

  /** The work must not use jOOQ, whose classes can deadlock if two threads initialize them. */
  static <T> T during(Supplier<T> work) {
    start();
    try {
      return work.get();
    } finally {
      DONE.join();
    }
  }

  private static synchronized void start() {
    if (!started) {
      started = true;
      new Thread(WarmUp::render, "starwright-warm-up").start();
    }
  }

  private static void render() {
    try {
      var query = DSL.selectCount().from(Sql.table("t")).where(Sql.field("c").eq(DSL.inline(1)));
      DSL.using(SQLDialect.POSTGRES).renderInlined(query);
    } finally {
      DONE.complete(null);
    }
  }
}
