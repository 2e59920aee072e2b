package dev.rostrum.engine.redis;

/**
 * The keys and the count of any pop command, read leniently for admission. {@link PopCommands}
 * validates them.
 *
 * @param firstKey the argument index of the first key
 * @param keyEnd the argument index after the last key
 */
record PopRequest(int firstKey, int keyEnd, long count) {
  static PopRequest parse(RedisCommand command, Arguments args) {
    int last = args.count() - 1;
    if (command == RedisCommand.BZPOPMIN || command == RedisCommand.BZPOPMAX) {
      return new PopRequest(1, last, 1);
    } else if (command == RedisCommand.ZPOPMIN || command == RedisCommand.ZPOPMAX) {
      return new PopRequest(1, 2, last == 1 ? 1 : readCount(args, last));
    }
    int firstKey = command.blocks() ? 3 : 2;
    int keyEnd = (int) Math.min(last, firstKey + readCount(args, firstKey - 1));
    return new PopRequest(firstKey, keyEnd, keyEnd == last ? 1 : readCount(args, last));
  }

  private static long readCount(Arguments args, int index) {
    return Math.min(Integer.MAX_VALUE, Math.max(0, args.numberOrNegative(index)));
  }
}
