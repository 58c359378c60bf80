# Dealt at random, the longest scenarios may start last, or queue behind an
# exclusive one that waits for the cloud to fall idle.
- worker: [NineNodeTest, WebTierTest]
- worker: [EngineLossTest, KilledGrowthTest]
- worker: ['^(?!.*(NineNode|WebTier|EngineLoss|KilledGrowth)Test)']
  concurrency: 3
