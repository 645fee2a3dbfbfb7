# Lantern Events is a made-up team. Its people, places, figures and accounts are sample data.
name: JR
data_dir: ./data
owner: founder
people:
  founder: { slack: U0SAMPLE01 }
  treasurer: { slack: U0SAMPLE02 }
  producer: { slack: U0SAMPLE03 }
labels:
  finance: [founder, treasurer]
  economics: [founder, treasurer, producer]
bank_details: finance
direct_messages:
  allow: [founder, treasurer]
  forum: C0GENERAL1
sources:
  - { path: ./docs, audience: team }
  - { path: ./finance, audience: economics }
  - { path: ./public, audience: public }
  - { path: ./gala, audience: { channel: C0GALA0001 } }
lists:
  - { id: F0TASKS001, audience: team }
model: { provider: offline }
timing: { settle_seconds: 2 }
