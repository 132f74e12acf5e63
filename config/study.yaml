# The paper's study as settings, which are the defaults and win over a design file. For your own
# categories, pictures, conditions or texts, copy designs/paper.yaml instead.
/**:
  ros__parameters:
    easy_kitchen: [frying_pan, kettle, ladle]
    hard_kitchen: [scraper, shears, blowtorch]
    easy_garage: [hammer, wrench, saw]
    hard_garage: [funnel, brush, oil_can]
    showings: 2
    practice_trials: 8
    lead_in_s: 10.0
    waiting_s: 1.5
    showing_s: 3.0
    scene_frame: world
    scene_position: [0.5, 0.0, 0.0]
