package dev.starwright.migrations;

import static dev.starwright.model.Dsl.calendar;
import static dev.starwright.model.Dsl.decimal;
import static dev.starwright.model.Dsl.dimension;
import static dev.starwright.model.Dsl.fact;
import static dev.starwright.model.Dsl.instant;
import static dev.starwright.model.Dsl.starOf;

import dev.starwright.model.Column;
import dev.starwright.model.Dimension;
import dev.starwright.model.Dsl;
import dev.starwright.model.Fact;
import dev.starwright.model.OnDelete;
import dev.starwright.model.Star;
import dev.starwright.model.StarTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;

/** A model that changes at random. Its first dimension and its first fact are never dropped. */
final class RandomModel {
  private static final List<Function<String, Column<?>>> EVER_WIDER =
      List.of(
          Dsl::integer, Dsl::bigint, name -> decimal(name, 22, 2), name -> decimal(name, 30, 2));

  /** Something with a name, which keeps its identity when that changes. */
  static class Part {
    String name;
    String former;
  }

  static final class Value extends Part {
    String source;
    int width;

    /** Type 2 in a dimension, a measure in a fact. */
    boolean special;

    boolean indexed;

    Column<?> declare() {
      Column<?> column = EVER_WIDER.get(width).apply(name).source(source);
      return former == null ? column : column.renamedFrom(former);
    }
  }

  static final class Link extends Part {
    Entity target;
    String source;

    /** Without a role of its own, it follows its dimension's name. */
    String column() {
      return (name == null ? target.name : name) + "_key";
    }
  }

  static final class Entity extends Part {
    boolean isFact;
    Value key;
    final List<Value> values = new ArrayList<>();
    final List<Link> links = new ArrayList<>();
    String filter = "true";
    boolean hasCalendar;
    OnDelete onDelete = OnDelete.KEEP;

    String table() {
      return (isFact ? "fact_" : "dim_") + name;
    }

    boolean isVersioned() {
      return !isFact && values.stream().anyMatch(value -> value.special);
    }
  }

  final List<Entity> entities = new ArrayList<>();
  private final Random random;
  private int names;

  RandomModel(long seed) {
    random = new Random(seed);
    add(false);
    add(true);
    link(entities.get(1));
  }

  /** Makes up to four changes, as one migration would hold. */
  void change() {
    Set<Part> renamed = new HashSet<>();
    for (int i = random.nextInt(4); i >= 0; i--) {
      Entity entity = pick(entities);
      Value value = entity.values.isEmpty() ? value() : pick(entity.values);
      switch (random.nextInt(16)) {
        case 0, 1 -> entity.values.add(value());
        case 2 -> entity.values.remove(value);
        case 3 -> rename(value, renamed);
        case 4 -> rename(entity.key, renamed);
        case 5 -> rename(entity, renamed);
        case 6 -> value.width = Math.min(value.width + 1, EVER_WIDER.size() - 1);
        case 7, 8 -> value.special = !value.special;
        case 9 -> value.indexed = !value.indexed;
        case 10 -> entity.filter = name("f");
        case 11 -> add(random.nextBoolean());
        case 12 -> drop(entity);
        case 13 -> link(entity);
        case 14 -> relink(entity);
        default -> {
          entity.hasCalendar = random.nextBoolean();
          entity.onDelete = pick(List.of(OnDelete.values()));
        }
      }
    }
  }

  Star star() {
    return starOf(
        entities.stream()
            .map(entity -> entity.isFact ? factOf(entity) : dimensionOf(entity))
            .toArray(StarTable[]::new));
  }

  private static Dimension dimensionOf(Entity entity) {
    Dimension declared =
        dimension(entity.name)
            .from(Shop.SHOP.table("t").where(entity.filter))
            .naturalKey(entity.key.declare());
    for (Value value : entity.values) {
      declared = value.special ? declared.type2(value.declare()) : declared.type1(value.declare());
      declared = value.indexed ? declared.index(value.name, entity.key.name) : declared;
    }
    return entity.former == null ? declared : declared.renamedFrom(entity.former);
  }

  private static Fact factOf(Entity entity) {
    Fact declared =
        fact(entity.name)
            .from(Shop.SHOP.table("t").where(entity.filter))
            .grain(entity.key.declare())
            .occurredAt(instant("at"))
            .onDelete(entity.onDelete);
    for (Value value : entity.values) {
      declared =
          value.special ? declared.measures(value.declare()) : declared.attributes(value.declare());
      declared = value.indexed ? declared.index(value.name) : declared;
    }
    for (Link link : entity.links) {
      Dimension target = dimensionOf(link.target);
      declared =
          declared.references(link.name == null ? target : target.as(link.name), link.source);
    }
    declared = entity.hasCalendar ? declared.references(calendar(), instant("at")) : declared;
    return entity.former == null ? declared : declared.renamedFrom(entity.former);
  }

  private void add(boolean isFact) {
    Entity entity = new Entity();
    entity.isFact = isFact;
    entity.name = name("t");
    entity.key = value();
    entity.values.add(value());
    entities.add(entity);
  }

  private void drop(Entity entity) {
    if (entities.indexOf(entity) > 1) {
      entities.remove(entity);
      entities.forEach(other -> other.links.removeIf(link -> link.target == entity));
    }
  }

  private void link(Entity fact) {
    Link link = new Link();
    link.target = pick(entities.stream().filter(entity -> !entity.isFact).toList());
    link.name =
        fact.links.stream().anyMatch(other -> other.target == link.target) ? name("r") : null;
    link.source = name("s");
    fact.links.add(link);
  }

  private void relink(Entity fact) {
    if (!fact.links.isEmpty() && random.nextBoolean()) {
      pick(fact.links).name = name("r");
    } else if (!fact.links.isEmpty()) {
      fact.links.remove(pick(fact.links));
    }
  }

  private void rename(Part part, Set<Part> renamed) {
    if (renamed.add(part)) {
      part.former = part.name;
      part.name = name("n");
    }
  }

  private Value value() {
    Value value = new Value();
    value.name = name("c");
    value.source = value.name;
    value.special = random.nextBoolean();
    return value;
  }

  private String name(String prefix) {
    return prefix + ++names;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
