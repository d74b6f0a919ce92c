tossed_s: 0.535
delivered_s: 0.154
struck_s: 0.411
landed_s: 0.242
delay_spread: 0.442
delay_degrees: 7.898
timely_nats: 0.787
even_pace_mps: 3.774
pace_slope: 2.545
even_flatness: 1.319
flatness_slope: 5.124
most_style: 1.265
hits_nats: 1.78
lands_nats: 0.425
errs_nats: -0.735
saved_nats: -1.302
odd_nats: -2.995
false_nats: -3.431
false_bounce_nats: -5.4
false_drop_nats: -3.079
false_unseen_drop_nats: -1.611
unseen_nats: -2.921
stays_unseen_nats: -3.307
rejoins_nats: -1.091
flies_on_nats: 2.471
astray_m: 0.54
overlap_s: 0.15
match: {opens_nats: -1.0, arrives_nats: -0.056, announced_nats: 2.938, flies_by_nats: -1.502,
  slips_away_nats: -0.455, dies_on_table_nats: -4.107}
drill: {opens_nats: 1.526, arrives_nats: 3.01, announced_nats: 3.002, flies_by_nats: -1.916,
  slips_away_nats: 0.03, dies_on_table_nats: -2.018}
