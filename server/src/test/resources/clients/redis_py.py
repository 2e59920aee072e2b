import sys

import redis

client = redis.Redis(host="127.0.0.1", port=int(sys.argv[1]))
pipeline = client.pipeline()
pipeline.zadd("cup", {"ann": 5, "bob": 7})
pipeline.zincrby("cup", 2.5, "ann")
pipeline.expire("cup", 1000)
pipeline.execute()
member, score = client.zrevrange("cup", 0, 0, withscores=True)[0]
print(member.decode(), score, client.zrevrank("cup", "bob"))
