# The equations and the synchrony index as printed in Arima and Okada (2026), Sensors 26(2):604.
# For comparing with the paper only. Never drive an arm with it: under the printed risk a robot
# reaches for its partner's objects (docs/model.md).
/**:
  ros__parameters:
    model: dual_layer
    scope: object
    risk: published
    kl: layers
    gamma_on: risk
    guard: false
    break_ties: false
    gamma_min: 0.0
    gamma0: 0.9
    kappa: 0.1
    lambda0: 1.0
    alpha: 0.8
    tau: 1.0
    index: minmax
    signal: pupil
