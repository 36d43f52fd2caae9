package dev.starwright.loader.internal.load;

import dev.starwright.loader.internal.keys.Keys;
import dev.starwright.loader.internal.sql.Session;
import dev.starwright.model.internal.Layout;
import dev.starwright.model.internal.Plan;

/** What the tables of one load share. */
record Run(long id, long startedAt, Plan plan, Layout layout, Session session, Keys keys) {}
