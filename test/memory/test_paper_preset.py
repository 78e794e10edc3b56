"""With the paper's preset, the memory answers as an Episodic TopoART that has seen the same frames."""

import pytest
from drawn_places import pan, show

from gwr_ros import EpisodicTopoART
from gwr_ros.memory.episodic_memory import EpisodicMemory
from gwr_ros.memory.views import paper_view

IMAGES = pan(1, 150, 2) + [255 - image // 4 for image in pan(2, 90, 2)] + [image // 5 for image in pan(3, 120, 2)]


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder, network = tmp_path_factory.mktemp("paper"), EpisodicTopoART(0.7, beta_sbm=0.25, phi=5, tau=200, t_max=400)
    with EpisodicMemory(folder, memory_preset="paper") as memory:
        show(memory, IMAGES)
    for image in IMAGES:
        network.learn_one(paper_view(image))
    return EpisodicMemory(folder, read_only=True), network


@pytest.mark.parametrize("cue", [10, 100, 200, 330])
def test_episodes_are_its_clusters_in_the_order_of_activation_and_replays_follow_its_edges(both, cue):
    memory, network = both
    nodes, episodes = network.recall(paper_view(IMAGES[cue])), memory.recall(IMAGES[cue], max_episodes=100)
    assert len(network.clusters) >= 3
    assert [round(episode.at * 10) for episode in episodes] == [node.start for node in nodes]
    for episode, node in zip(episodes, nodes, strict=True):
        walk = [round(moment.stamp * 10) for moment in memory.replay(episode.id, episode.at).moments]
        assert walk == [each.start for each in (node, *network.replay(node.node))]
