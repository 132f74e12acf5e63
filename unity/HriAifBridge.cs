// Connects a Unity scene to hri_active_inference's LSL bridge (config/unity.yaml). Needs LSL4Unity.
// HriAifSeat.cs adds what it takes to play a seat of a whole study.
// Gaze that is sent can be received by every computer on the local network.

using System;
using System.Collections;
using LSL;
using UnityEngine;

public class HriAifBridge : MonoBehaviour
{
    [Serializable]
    public class Label { public string key, value; }

    [Serializable]
    public class ObjectEvent
    {
        public string type = "event", event_id = "", object_id = "";
        public double duration_s;
        public string frame_id = "", axes = "unity";  // an empty frame: the event has no pose
        public float[] position = { 0, 0, 0 }, orientation = { 0, 0, 0, 1 };
        public double prior = -1;  // negative: none
        public string[] features = { };
        public Label[] labels = { };
    }

    [Serializable]
    public class Intention
    {
        public string event_id, object_id, reason;
        public string action;  // "touch", "leave" or "withdraw"
        public double p_touch = double.NaN, gamma = double.NaN, synchrony = double.NaN;
        public double start_after_s, valid_until_s;  // a reach may start between these, from now
    }

    [Serializable]
    class Touch { public string type = "touch", event_id, who; }

    public string senderName = "unity", bridgeName = "hri_aif";

    public event Action<ObjectEvent> EventReceived;
    public event Action<Intention> IntentionReceived;
    public event Action<double> GammaReceived;
    public event Action<Vector3?> AgentGazeReceived;  // null while it is invalid

    StreamOutlet gaze, trials;
    Receiver events, intentions, gamma, agentGaze;
    readonly string[] text = new string[1];
    readonly double[] number = new double[1], gazeRow = new double[15];

    /// The eye in the head, or null while it is lost. ageSeconds is how long ago it was captured.
    public void SendGaze(Vector3? direction, double ageSeconds = 0)
    {
        Vector3 d = direction ?? new Vector3(float.NaN, float.NaN, float.NaN);
        gaze.push_sample(new double[] { d.x, d.y, d.z }, LSL.LSL.local_clock() - ageSeconds);
    }

    /// Call in the frame that first draws the object. displayLagSeconds is how long the display
    /// then takes to show it: measure it with a photodiode.
    public void SendOnset(ObjectEvent shown, double displayLagSeconds = 0)
    {
        StartCoroutine(SendWhenDrawn(JsonUtility.ToJson(shown), displayLagSeconds));
    }

    public void SendTouch(string eventId, bool byPartner)
    {
        var touch = new Touch { event_id = eventId, who = byPartner ? "partner" : "self" };
        trials.push_sample(new[] { JsonUtility.ToJson(touch) });
    }

    IEnumerator SendWhenDrawn(string json, double displayLagSeconds)
    {
        yield return new WaitForEndOfFrame();
        trials.push_sample(new[] { json }, LSL.LSL.local_clock() + displayLagSeconds);
    }

    void OnEnable()
    {
        gaze = Offer("gaze", "Gaze", channel_format_t.cf_double64, "direction_x", "direction_y", "direction_z");
        trials = Offer("trials", "Markers", channel_format_t.cf_string, "json");
        events = new Receiver(bridgeName + "_events");
        intentions = new Receiver(bridgeName + "_intentions");
        gamma = new Receiver(bridgeName + "_gamma");
        agentGaze = new Receiver(bridgeName + "_self_gaze");
    }

    void Update()
    {
        events.Drain(inlet => inlet.pull_sample(text, 0), age => EventReceived?.Invoke(JsonUtility.FromJson<ObjectEvent>(text[0])));
        intentions.Drain(inlet => inlet.pull_sample(text, 0), age =>
        {
            var intention = JsonUtility.FromJson<Intention>(text[0]);
            intention.start_after_s -= age;
            intention.valid_until_s -= age;
            IntentionReceived?.Invoke(intention);
        });
        gamma.Drain(inlet => inlet.pull_sample(number, 0), age => GammaReceived?.Invoke(number[0]));
        agentGaze.Drain(inlet => inlet.pull_sample(gazeRow, 0), age =>
        {
            var direction = new Vector3((float)gazeRow[0], (float)gazeRow[1], (float)gazeRow[2]);
            AgentGazeReceived?.Invoke(double.IsNaN(gazeRow[0]) ? (Vector3?)null : direction);
        });
    }

    void OnDisable()
    {
        foreach (var part in new IDisposable[] { gaze, trials, events, intentions, gamma, agentGaze })
            part?.Dispose();
    }

    internal StreamOutlet Offer(string what, string type, channel_format_t format, params string[] labels)
    {
        string stream = senderName + "_" + what;
        using (var info = new StreamInfo(stream, type, labels.Length, LSL.LSL.IRREGULAR_RATE, format, stream + "@" + Environment.MachineName))
        {
            XMLElement channels = info.desc().append_child("channels");
            foreach (string label in labels)
                channels.append_child("channel").append_child_value("label", label);
            info.desc().append_child_value("axes", "unity");
            return new StreamOutlet(info);
        }
    }

    /// Finds a stream without holding up a frame. liblsl reconnects it by its source id.
    internal class Receiver : IDisposable
    {
        readonly ContinuousResolver resolver;
        StreamInlet inlet;
        double? correction;

        public Receiver(string name) { resolver = new ContinuousResolver("name", name); }

        /// After each pull that gives a sample, calls `take` with the sample's age in seconds.
        public void Drain(Func<StreamInlet, double> pull, Action<double> take)
        {
            if (inlet == null)
                foreach (StreamInfo found in resolver.results())
                    using (found) inlet = inlet ?? new StreamInlet(found);
            if (inlet == null) return;
            try { correction = inlet.time_correction(0); }
            catch (TimeoutException) { }  // it is measured in the background
            if (correction == null) return;
            for (double stamp; (stamp = pull(inlet)) != 0;)
                take(LSL.LSL.local_clock() - stamp - correction.Value);
        }

        public void Dispose()
        {
            inlet?.Dispose();
            resolver.Dispose();
        }
    }
}
