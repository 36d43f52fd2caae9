package dev.starwright.loader.internal.source.wal;

import dev.starwright.loader.internal.chunk.Bytes;

/** A view of one row in a pgoutput message. */
final class Tuple {
  byte[] bytes = new byte[0];
  private byte[] forms = new byte[0];
  private int[] offsets = new int[0];
  private int[] lengths = new int[0];

  /** Points at a TupleData, and returns where it ends. */
  int read(byte[] message, int start) {
    int columns = Bytes.getShort(message, start);
    if (forms.length < columns) {
      forms = new byte[columns];
      offsets = new int[columns];
      lengths = new int[columns];
    }
    bytes = message;
    int at = start + 2;
    for (int column = 0; column < columns; column++) {
      byte form = message[at++];
      forms[column] = form;
      lengths[column] = -1;
      if (form == 'b' || form == 't') {
        lengths[column] = Bytes.getInt(message, at);
        offsets[column] = at + 4;
        at += 4 + lengths[column];
      }
    }
    return at;
  }

  /** Takes each untouched TOAST value from the same message's old row, if that has it. */
  void complete(Tuple old) {
    for (int column = 0; column < Math.min(forms.length, old.forms.length); column++) {
      if (isOmitted(column) && old.forms[column] == 'b') {
        forms[column] = 'b';
        offsets[column] = old.offsets[column];
        lengths[column] = old.lengths[column];
      }
    }
  }

  boolean isOmitted(int column) {
    return forms[column] == 'u';
  }

  int offset(int column) {
    return offsets[column];
  }

  /** Negative if there is no value. */
  int length(int column) {
    return lengths[column];
  }
}
