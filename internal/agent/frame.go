package agent

// FrameOpening begins the block that comes before another agent's words, and says whose they are.
const FrameOpening = "[acpmux: "

// ResultOpening begins each result in the output of a tool. The name of the helper follows.
const ResultOpening = "Result of your helper "
