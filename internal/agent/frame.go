package agent

// FrameOpening begins the block that comes before another agent's words, and says whose they are.
const FrameOpening = "[acpmux: "

// ResultOpening, and then the name of a helper, begins each result in the output of a tool.
const ResultOpening = "Result of your helper "
