// Franke et al. (2016), "What does the crowd believe?". docs/models.md has the equations.
//
// A cell is one participant and one item. Matrices have a row per bin and a column per item or cell, and every large
// operation takes a whole matrix, so that stanc --O1 stores it as a struct of arrays. A parameter times a matrix is
// written with diag_post_multiply, whose gradient is several times quicker. An item with fewer than K bins is padded
// with bins of no mass.
//
// Every parameter is close to a standard normal. The centres, scales and axes that make it so are worked out from the
// data; they change the speed of sampling and not the posterior.
data {
  int<lower=2> K;
  int<lower=1> J;
  int<lower=0> S; // cells with sliders
  int<lower=0> U; // cells without, which come after them
  array[S] int<lower=1, upper=J> slider_item;
  array[U] int<lower=1, upper=J> unrated_item;
  matrix<lower=0, upper=1>[K, J] is_bin;
  vector<lower=0>[J] slider_cells;

  // Sliders, as the mean logit of a cell's repeats, and that mean's precision to the power 1/2.
  matrix[K, S] slider_logit;
  matrix<lower=0>[K, S] slider_weight;

  // Numbers. An index "at" counts through P column by column.
  int<lower=0> N;
  array[N] int<lower=1, upper=K * (S + U)> number_at;
  row_vector<lower=0>[S + U] numbers_in_cell;

  // Comparisons under the mode link. Cells that answered alike share a pattern: for each possible mode, how many more
  // of their choices it agrees and disagrees with than a reference mode does.
  int<lower=0> M;
  array[M > 0 ? S + U : 0] int<lower=1, upper=M> pattern;
  matrix[K, M] agree;
  matrix[K, M] disagree;
  real<lower=0> reference_agree;
  real<lower=0> reference_disagree;
  real<lower=0> sharpness;

  // Comparisons under the difference link.
  int<lower=0> D;
  array[D] int<lower=1, upper=K * (S + U)> chosen_at;
  array[D] int<lower=1, upper=K * (S + U)> other_at;

  // Priors: Dirichlet(q_prior, ...) for Q, and Gamma(shape, rate) for w, kappa, a and b in that order.
  real<lower=0> q_prior;
  vector<lower=0>[4] shape;
  vector<lower=0>[4] rate;

  vector[4] log_centre;
  vector<lower=0>[4] log_scale;
  matrix[K, J] q_centre, q_scale, q_axis;
  matrix[K, S] p_centre, p_scale, p_axis, p_by_kappa, p_by_a;
}
transformed data {
  row_vector[K] ones = ones_row_vector(K);
  matrix[K, J] is_pad = 1 - is_bin;
  matrix[K, J] q_tilt = q_scale .* q_axis;
  matrix[K, S] p_tilt = p_scale .* p_axis;
  matrix[K, U] unrated_pad = is_pad[ : , unrated_item];
  matrix[K, S + U] cell_is_bin = is_bin[ : , append_array(slider_item, unrated_item)];
  row_vector[S + U] pads = K - ones * cell_is_bin;
  int padded = sum(is_pad) > 0;
  matrix[K, S] slider_pad = is_pad[ : , slider_item];
}
parameters {
  vector[4] z_scalars;
  matrix[K, J] z_q;
  matrix[K, S] z_p;
  matrix[K, U] z_gamma;
  matrix[K, U] z_uniform;
}
transformed parameters {
  vector[4] scalars = exp(log_centre + log_scale .* z_scalars);
  matrix[K, J] Q;
  {
    // A softmax ignores one direction of its input. That direction, the axis, is taken out here and given a standard
    // normal of its own below.
    matrix[K, J] mass = exp(q_centre + q_scale .* z_q - diag_post_multiply(q_tilt, columns_dot_product(q_axis, z_q)));
    Q = diag_post_multiply(mass, inv(ones * mass));
  }
}
model {
  real w = scalars[1];
  real kappa = scalars[2];
  real a = scalars[3];
  real b = scalars[4];
  matrix[K, J] alpha = w * Q;

  // On the log scale a Gamma or Dirichlet density gains one power of its variable.
  target += dot_product(shape, log(scalars)) - dot_product(rate, scalars);
  target += q_prior * sum(is_bin .* log(Q));
  target += -0.5 * dot_self(columns_dot_product(q_axis, z_q));

  // Beliefs behind sliders: P ~ Dirichlet(w Q), centred on what the sliders imply. The centre follows alpha, kappa and
  // a, which leaves z_p nearly independent of them.
  matrix[K, S] rated_alpha = alpha[ : , slider_item];
  matrix[K, S] pulled = z_p + p_scale .* rated_alpha;
  row_vector[S] stretch = rep_row_vector(1 / kappa - 1, S);
  row_vector[S] rated_as = rep_row_vector(a, S);
  matrix[K, S] log_mass = p_centre + diag_post_multiply(p_by_kappa, stretch) + diag_post_multiply(p_by_a, rated_as)
                          + p_scale .* pulled - diag_post_multiply(p_tilt, columns_dot_product(p_axis, pulled));
  matrix[K, S] mass = exp(log_mass);
  row_vector[S] total = ones * mass;
  matrix[K, S] rated = diag_post_multiply(mass, inv(total));
  target += -0.5 * dot_self(columns_dot_product(p_axis, z_p));
  target += dot_product(to_vector(rated_alpha), to_vector(log_mass)) - w * sum(log(total));
  target += S * lgamma(w) - ones * lgamma(alpha + is_pad) * slider_cells;

  // logit(slider) ~ Normal(kappa logit(P), sigma)
  matrix[K, S] log_odds = log(rated ./ (1 - rated));
  row_vector[S] kappas = rep_row_vector(kappa, S);
  target += -0.5 * dot_self(to_vector(slider_weight .* (diag_post_multiply(log_odds, kappas) - slider_logit)));

  if (padded) {
    target += -0.5 * (dot_self(to_vector(is_pad .* z_q)) + dot_self(to_vector(slider_pad .* z_p)));
  }

  matrix[K, S + U] P;
  if (U == 0) {
    P = rated;
  } else {
    // Beliefs that no slider pins down are normalised gammas, each written as Gamma(alpha + 1) Uniform^(1 / alpha),
    // which has no funnel as alpha nears 0.
    matrix[K, U] power = alpha[ : , unrated_item] + unrated_pad;
    matrix[K, U] log_shape = log(power + 1);
    matrix[K, U] log_gamma = log_shape + z_gamma .* exp(-0.5 * log_shape);
    matrix[K, U] log_uniform = -log1p_exp(-1.5 * z_uniform);
    target += sum((power + 1) .* log_gamma - exp(log_gamma)) - 0.5 * sum(log_shape)
              - sum(lgamma(alpha + is_pad + 1)[ : , unrated_item]);
    target += 2 * sum(log_uniform) - 1.5 * sum(z_uniform);
    matrix[K, U] gammas = exp(log_gamma + log_uniform ./ power) .* (1 - unrated_pad);
    P[ : , 1 : S] = rated;
    P[ : , S + 1 : S + U] = diag_post_multiply(gammas, inv(ones * gammas));
  }

  // number ~ Categorical(softmax(a P)). Each pad adds exp(0) to the sum.
  if (N > 0) {
    row_vector[S + U] as = rep_row_vector(a, S + U);
    row_vector[S + U] normaliser = ones * exp(diag_post_multiply(P, as)) - pads;
    target += a * sum(to_vector(P)[number_at]) - dot_product(numbers_in_cell, log(normaliser));
  }

  // Pr(choice) = inv_logit(2 b d), with the mode ~ Categorical(softmax(sharpness P)) summed out.
  if (M > 0) {
    real log_agree = log(2 * inv_logit(2 * b));
    real log_disagree = log(2 * inv_logit(-2 * b));
    row_vector[M] per_agree = rep_row_vector(log_agree, M);
    row_vector[M] per_disagree = rep_row_vector(log_disagree, M);
    matrix[K, M] choices = exp(diag_post_multiply(agree, per_agree) + diag_post_multiply(disagree, per_disagree));
    matrix[K, S + U] mode_weight = exp(sharpness * P);
    if (padded) {
      mode_weight = mode_weight .* cell_is_bin;
    }
    target += sum(log(columns_dot_product(mode_weight, choices[ : , pattern]) ./ (ones * mode_weight)));
    target += reference_agree * log_agree + reference_disagree * log_disagree;
  }

  if (D > 0) {
    target += -sum(log1p_exp(-2 * b * (to_vector(P)[chosen_at] - to_vector(P)[other_at])));
  }
}
