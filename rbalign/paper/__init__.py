"""The paper's algorithms: GreedyMatching, TBAlign, RBAlign and Remark 1."""
