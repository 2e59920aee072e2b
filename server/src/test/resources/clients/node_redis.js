const { createClient } = require("redis");

(async () => {
  const client = await createClient({ url: `redis://127.0.0.1:${process.argv[2]}` }).connect();
  const players = [{ score: 5, value: "ann" }, { score: 7, value: "bob" }];
  await client.multi().zAdd("cup", players).zIncrBy("cup", 2.5, "ann").expire("cup", 1000).exec();
  const [top] = await client.zRangeWithScores("cup", 0, 0, { REV: true });
  console.log(`${top.value} ${top.score} ${await client.zRevRank("cup", "bob")}`);
  await client.close();
})();
