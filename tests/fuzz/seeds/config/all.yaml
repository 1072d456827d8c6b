expectations:
  - by: cache.hit
  - {name: cold, requests: 'api POST .*', path: ['compute:spawn', 'load (a|b)+']}
ignore: 'db:.*'
pin: ['db:*']
ban: ['*password*']
thresholds: {min_impact: 5ms, cov: 0.2, min_requests: 30}
---
queues:
  - {enqueue: push, enqueue_key: arg1, dequeue: pop, dequeue_key: return}
