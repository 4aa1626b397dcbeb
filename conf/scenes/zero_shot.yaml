# SigLIP picks one of these for each photo, or none. The labels are model-labelled.
_target_: tagimp.experiments.tag_sources.ZeroShotScenes
model: google/siglip-base-patch16-224
names: [airport, baseball field, bathroom, beach, bedroom, classroom, dining room, farm, field,
        forest, harbor, kitchen, lake, living room, market, mountain, ocean, office, park,
        parking lot, restaurant, river, skate park, ski slope, soccer field, store, street,
        tennis court, train station, yard, zoo]
