package dev.starwright.loader.internal.history;

import dev.starwright.loader.internal.chunk.Chunk;
import dev.starwright.loader.internal.chunk.Codec;
import dev.starwright.loader.internal.chunk.Micros;
import dev.starwright.model.internal.Attribute;
import dev.starwright.model.internal.Attribute.Use;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Folds observations into a member's versions. Every attribute type and every source goes through
 * here. A version that an observation leaves alone is returned as the same object, which is how the
 * caller finds the rows to write.
 *
 * <p>A live source shows the present truth, so history only moves forward. A stamp dates a change
 * only if it is believable: later than the last boundary, later than the stamp last seen (or the
 * application forgot to stamp), and not later than the read (or its clock is wrong).
 */
public final class Fold {
  private final List<Attribute> attributes;
  private final boolean versioned;
  private final IntPredicate overwritten;
  private final IntPredicate filled;

  /**
   * A fold for the attributes, which exclude the natural key. The unfilled ones have no value yet,
   * or a wrong one: they are set in place, and open no version.
   */
  public Fold(List<Attribute> attributes, Collection<String> unfilled) {
    this.attributes = attributes;
    this.versioned = attributes.stream().anyMatch(column -> column.use() == Use.TYPE2);
    this.overwritten = i -> attributes.get(i).use() == Use.TYPE1;
    this.filled = i -> unfilled.contains(attributes.get(i).name());
  }

  /** The placeholder for a member that only a fact has named. */
  public Member inferred(long seenAt) {
    List<byte @Nullable []> blank = Collections.nCopies(attributes.size(), null);
    MemberVersion only =
        new MemberVersion(
            MemberVersion.UNSAVED, blank, seenAt, Micros.END_OF_TIME, Micros.NONE, true);
    return new Member(List.of(only), Micros.NONE);
  }

  public Member apply(Member member, Observation observation) {
    List<byte @Nullable []> values = observation.values();
    List<MemberVersion> versions;
    if (values == null) {
      if (!member.isCurrent()) {
        return member;
      }
      versions = deleted(member, observation);
    } else if (member.isObserved()) {
      versions = changed(member, completed(values, member.latest().values()), observation);
    } else {
      long key = member.versions().isEmpty() ? MemberVersion.UNSAVED : member.latest().key();
      long start = instant(observation, Micros.NONE, Micros.NONE);
      versions = List.of(MemberVersion.open(key, completed(values, null), start));
    }
    long stamp = observation.stamp() == Micros.NONE ? member.stampSeen() : observation.stamp();
    boolean matters = versioned && stamp > versions.get(versions.size() - 1).boundary();
    return new Member(versions, matters ? stamp : Micros.NONE);
  }

  private static List<MemberVersion> deleted(Member member, Observation observation) {
    long at = Math.max(observation.seenAt(), member.latest().boundary() + 1);
    List<MemberVersion> versions = new ArrayList<>(member.versions());
    versions.set(versions.size() - 1, member.latest().closed(at, at));
    return versions;
  }

  private List<MemberVersion> changed(
      Member member, List<byte @Nullable []> values, Observation observation) {
    List<MemberVersion> versions = new ArrayList<>(member.versions().size() + 1);
    for (MemberVersion version : member.versions()) {
      versions.add(assign(version, values, overwritten));
    }
    int last = versions.size() - 1;
    MemberVersion latest = versions.get(last);
    long at = instant(observation, latest.boundary(), member.stampSeen());
    if (!latest.isDeleted()) {
      latest = assign(latest, values, filled);
      versions.set(last, latest);
      if (differs(latest, values)) {
        versions.set(last, latest.closed(at, Micros.NONE));
        versions.add(MemberVersion.open(MemberVersion.UNSAVED, values, at));
      }
    } else if (versioned) {
      versions.add(MemberVersion.open(MemberVersion.UNSAVED, values, at));
    } else {
      versions.set(last, MemberVersion.open(latest.key(), values, at));
    }
    return versions;
  }

  private static long instant(Observation observation, long boundary, long stampSeen) {
    long stamp = observation.stamp();
    boolean believable = stamp > boundary && stamp > stampSeen && stamp <= observation.seenAt();
    return believable ? stamp : Math.max(observation.seenAt(), boundary + 1);
  }

  /** The values, with each omitted one as it was before. */
  private static List<byte @Nullable []> completed(
      List<byte @Nullable []> values, @Nullable List<byte @Nullable []> before) {
    if (!values.contains(Chunk.OMITTED)) {
      return values;
    }
    List<byte @Nullable []> whole = new ArrayList<>(values);
    for (int i = 0; i < whole.size(); i++) {
      if (whole.get(i) == Chunk.OMITTED) {
        whole.set(i, before == null ? null : before.get(i));
      }
    }
    return whole;
  }

  /** The version with the chosen attributes set; the same object if they already are. */
  private MemberVersion assign(
      MemberVersion version, List<byte @Nullable []> values, IntPredicate chosen) {
    List<byte @Nullable []> assigned = null;
    for (int i = 0; i < attributes.size(); i++) {
      if (chosen.test(i) && !same(i, version, values)) {
        if (assigned == null) {
          assigned = new ArrayList<>(version.values());
        }
        assigned.set(i, values.get(i));
      }
    }
    return assigned == null ? version : version.with(assigned);
  }

  private boolean differs(MemberVersion version, List<byte @Nullable []> values) {
    for (int i = 0; i < attributes.size(); i++) {
      if (!same(i, version, values)) {
        return true;
      }
    }
    return false;
  }

  private boolean same(int i, MemberVersion version, List<byte @Nullable []> values) {
    return Codec.same(attributes.get(i).type(), version.values().get(i), values.get(i));
  }
}
