package agent

// FrameOpening begins the block that comes before another agent's words, and says whose they are.
const FrameOpening = "[acpmux: "
