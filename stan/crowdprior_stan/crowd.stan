// The crowd model. docs/models.md has the equations.
//
// On the square-root scale, an item's average answer is the crowd's belief plus the noise of having asked few people.
// The belief is a shape common to the items with the same bins, plus the item's own departure from that. Each of the
// two is a Gaussian process over the bins, whose kernel is a weighted sum of fixed ones.
//
// With the beliefs integrated out, and in a basis of cosines, the averages are independent normals. This program learns
// the kernels' weights from them, and how people get from a belief to a number or a choice. Given those, Q needs no
// chain. Every answer counts, but like ones come pooled, so a step costs the same for any number of participants.
functions {
  // The log likelihood of `count` normals around 0 in each row, from their mean square.
  real mean_square_lpdf(vector squares, vector variance, vector count) {
    return -0.5 * dot_product(count, squares ./ variance + log(variance));
  }

  // That of `count` answers in each row, which each follow one strategy, from their chance under every strategy.
  real strategies_lpdf(matrix chances, vector shares, vector count) {
    return dot_product(count, log(chances * shares));
  }
}
data {
  // A row pools like cosines of the common shapes, or of the departures from them.
  int<lower=0> R;
  // Kernels at each level. The last is for categories, and the others for ordered bins.
  int<lower=2> W;
  vector<lower=0>[R] squares, count, noise;
  matrix<lower=0>[R, 2 * W] kernels;
  vector<lower=0>[W] typical;
  real<lower=0> log_sd;

  // Strategies: go by the peak of one's belief, answer in proportion to it, or answer at random.
  int<lower=0> N, C;
  matrix<lower=0>[N, 3] named;
  matrix<lower=0>[C, 3] compared;
  vector<lower=0>[N] named_count;
  vector<lower=0>[C] compared_count;
  vector<lower=0>[3] strategy_prior;
}
parameters {
  // A total that is split, since the data may not tell two kernels apart, and apart each would make a mode.
  matrix[2, 2] z;
  array[2] simplex[W - 1] split;
  simplex[3] naming, choosing;
}
transformed parameters {
  vector[2 * W] variances;
  for (level in 1 : 2) {
    row_vector[2] total = exp(log_sd * z[level]);
    variances[(level - 1) * W + 1 : level * W] = typical .* append_row(total[1] * (W - 1) * split[level], total[2]);
  }
}
model {
  to_vector(z) ~ std_normal();
  naming ~ dirichlet(strategy_prior);
  choosing ~ dirichlet(strategy_prior);

  squares ~ mean_square(kernels * variances + noise, count);
  named ~ strategies(naming, named_count);
  compared ~ strategies(choosing, compared_count);
}
