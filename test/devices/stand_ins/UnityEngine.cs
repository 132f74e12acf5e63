// The part of UnityEngine that the sample uses, for running it without Unity.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
    }
    public sealed class Coroutine { }
    public sealed class WaitForEndOfFrame { }
    public sealed class RequireComponent : Attribute { public RequireComponent(Type needed) { } }
    public static class Time { public static float unscaledDeltaTime => 1f / 60; }

    /// All are on one object, and a coroutine can only wait for the end of its frame.
    public class MonoBehaviour
    {
        static readonly List<MonoBehaviour> all = new List<MonoBehaviour>();
        static readonly Queue<IEnumerator> waiting = new Queue<IEnumerator>();

        public MonoBehaviour() { all.Add(this); }
        public T GetComponent<T>() => all.OfType<T>().First();

        public Coroutine StartCoroutine(IEnumerator routine)
        {
            if (routine.MoveNext()) waiting.Enqueue(routine);
            return new Coroutine();
        }

        public static void CallAll(string method)
        {
            foreach (var one in all) one.GetType().GetMethod(method, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(one, null);
            while (waiting.Count > 0) waiting.Dequeue().MoveNext();
        }
    }

    /// Public fields that hold text, numbers, switches or arrays of them. As in Unity, there is no null.
    public static class JsonUtility
    {
        const string Scalar = @"""(?:[^""\\]|\\.)*""|[-+.\w]+";

        public static string ToJson(object value) =>
            "{" + string.Join(",", value.GetType().GetFields().Select(field => Write(field.Name) + ":" + Write(field.GetValue(value)))) + "}";

        public static T FromJson<T>(string json)
        {
            var made = Activator.CreateInstance<T>();
            foreach (Match pair in Regex.Matches(json, $@"""(\w+)"": ?({Scalar}|\[(?:(?>{Scalar})|[, ])*\])"))
            {
                FieldInfo field = typeof(T).GetField(pair.Groups[1].Value);
                field?.SetValue(made, Read(pair.Groups[2].Value, field.FieldType));
            }
            return made;
        }

        static string Write(object value)
        {
            if (value is string) return "\"" + Regex.Replace((string)value, @"[""\\]", @"\$0") + "\"";
            if (value is Array) return "[" + string.Join(",", ((Array)value).Cast<object>().Select(Write)) + "]";
            return Convert.ToString(value, CultureInfo.InvariantCulture).ToLower();
        }

        static object Read(string text, Type type)
        {
            if (type == typeof(string)) return Regex.Unescape(text.Substring(1, text.Length - 2));
            if (!type.IsArray) return Convert.ChangeType(text, type, CultureInfo.InvariantCulture);
            var items = new ArrayList();
            foreach (Match item in Regex.Matches(text, Scalar)) items.Add(Read(item.Value, type.GetElementType()));
            return items.ToArray(type.GetElementType());
        }
    }
}
