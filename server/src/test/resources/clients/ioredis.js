const Redis = require("ioredis");

(async () => {
  const client = new Redis(Number(process.argv[2]), "127.0.0.1");
  await client.multi().zadd("cup", 5, "ann", 7, "bob").zincrby("cup", 2.5, "ann").expire("cup", 1000).exec();
  const top = await client.zrevrange("cup", 0, 0, "WITHSCORES");
  console.log(top.flat().join(" "), String(await client.zrevrank("cup", "bob")));
  await client.quit();
})();
