# The longest names that leave room for the StatefulSet "<name>-<pool>".
apiVersion: cache.example.com/v1
kind: Cache
metadata: {name: sessions-of-the-shop-in-the-eastern-region}
spec:
  pools: [{name: secondary}]
---
# One more character in a pool's name is too many, on an update too.
# want: at most 51 characters
apiVersion: cache.example.com/v1
kind: Cache
metadata: {name: sessions-of-the-shop-in-the-eastern-region}
spec:
  pools: [{name: secondary2}]
---
# A Cache from before the limits, whose name is too long for a CronJob.
# stored
apiVersion: cache.example.com/v1
kind: Cache
metadata: {name: sessions-of-the-shop-in-the-north-eastern-region}
spec:
  pools: [{name: main}]
---
# It can still be scaled.
apiVersion: cache.example.com/v1
kind: Cache
metadata: {name: sessions-of-the-shop-in-the-north-eastern-region}
spec:
  pools: [{name: main, replicas: 3}]
---
# But it cannot turn backups on.
# want: at most 45 characters
apiVersion: cache.example.com/v1
kind: Cache
metadata: {name: sessions-of-the-shop-in-the-north-eastern-region}
spec:
  pools: [{name: main, replicas: 3}]
  backup: {schedule: "0 3 * * *"}
